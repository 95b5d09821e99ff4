"""The manifest that Raspberry Pi Imager reads."""

import base64
import hashlib
import json
import lzma
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.realtime
def test_the_manifest_describes_the_image(tmp_path):
    raw = base64.b64encode(bytes(range(256)) * 999)
    (tmp_path / "a.img.xz").write_bytes(lzma.compress(raw))
    subprocess.run([sys.executable, ROOT / "image/manifest.py", tmp_path / "a.img.xz"], check=True)
    (entry,) = json.loads((tmp_path / "saccade.rpi-imager-manifest").read_text())["os_list"]
    assert (entry["extract_size"], entry["init_format"]) == (len(raw), "cloudinit-rpi")
    assert entry["extract_sha256"] == hashlib.sha256(raw).hexdigest()
    assert entry["url"] == (tmp_path / "a.img.xz").as_uri()
