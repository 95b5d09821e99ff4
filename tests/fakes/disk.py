"""A small disk that really fills."""

import subprocess
from contextlib import contextmanager, suppress

import pytest


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "disk", folder]
    if subprocess.run(mount).returncode:
        pytest.skip("a disk that really fills needs root")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with suppress(OSError), (folder / "junk").open("ab", buffering=0) as junk:
        while junk.write(bytes(4096)):
            pass
