"""`saccade arena --check`."""


def test_check_passes_the_samples_and_names_each_fault(saccade, pantry):
    assert saccade("arena", "--check").stdout.count("valid, with 3 rounds") == 3
    (pantry / "spec/scripts/check.py").unlink()
    (pantry / "data/clip/pantry.mp4").write_text("No video.")
    result = saccade("arena", "--check", pantry.parents[1])
    assert result.returncode == 1
    assert "round count" in result.stderr
    assert "pantry.mp4" in result.stderr
