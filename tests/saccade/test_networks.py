"""Loading ONNX Runtime."""

import pytest

from tests.support import SAMPLE, run


@pytest.mark.realtime
def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    plain = {"HOME": str(tmp_path), "PATH": "/usr/bin"}
    assert run("saccade", "gate", SAMPLE / "scene.mp4", env=plain).returncode == 0
    assert list(tmp_path.iterdir()) == []
