"""What is shipped beside the code: the wheel's data files and the systemd units."""

import re
import subprocess
import sys
import zipfile

import pytest

from tests.support import ROOT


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
@pytest.mark.parametrize(("unit", "most"), [("device", 4.0), ("bridge", 2.5)])
def test_the_units_are_hardened(unit, most):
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
