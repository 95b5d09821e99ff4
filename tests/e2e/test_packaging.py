"""What is shipped beside the code: the wheel's data files and the systemd units."""

import re
import subprocess
import sys
import zipfile

import pytest

from tests.support import ENTRY_POINTS, ROOT, SAMPLE, assert_one_line


@pytest.mark.realtime
def test_the_wheel_has_every_file_of_the_packages(tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, ROOT]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = set(wheel.namelist())
    for package in ("saccade", "device", "cloud_bridge", "workbench"):
        files = (p for p in (ROOT / package).rglob("*") if p.is_file() and p.suffix != ".pyc")
        assert {str(path.relative_to(ROOT)) for path in files} <= shipped


@pytest.mark.realtime
@pytest.mark.parametrize(("unit", "most"), [("device", 1.8), ("bridge", 1.5)])
def test_the_units_are_hardened(unit, most):
    """The limits are the scores that Debian Bookworm's systemd gives offline."""
    path = ROOT / "systemd" / f"saccade-{unit}.service"
    report = subprocess.run(
        ["systemd-analyze", "security", "--offline=true", path], capture_output=True, text=True
    )
    # The installer leaves these two out for a systemd that is too old for them.
    assert set(re.findall(r"Unknown key.*?'(\w+)'", report.stderr)) <= {
        "RestartSteps",
        "RestartMaxDelaySec",
    }
    assert float(re.search(r"Overall exposure level .*: ([\d.]+)", report.stdout)[1]) <= most


def without_extras(program, *arguments):
    """Run a command where only what the plain install brings can be imported."""
    code = f"""
import pkgutil, sys
from saccade.commands import EXTRAS
sys.modules.update(dict.fromkeys(EXTRAS))
pkgutil.resolve_name({ENTRY_POINTS[program]!r})(prog_name={program!r})
"""
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


@pytest.mark.realtime
def test_a_command_that_needs_an_extra_names_it():
    for command in (["saccade-bridge", "--help"], ["saccade-bridge", "serve"], ["saccade", "demo"]):
        assert_one_line(without_extras(*command), "install Saccade with its [bridge]")
    assert without_extras("saccade-device", "--help").returncode == 0
    assert "[bridge]" in without_extras("saccade", "--help").stdout
    assert "MAJOR" in without_extras("saccade", "gate", SAMPLE / "scene.mp4").stdout
