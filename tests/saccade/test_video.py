"""Reading frames from a video."""

import subprocess

import cv2
import pytest

from saccade.video import read_video
from tests.support import scene, write_video


@pytest.mark.parametrize("degrees", [90, 180, 270])
@pytest.mark.realtime
def test_a_rotation_tag_is_obeyed_as_ffmpeg_obeys_it(tmp_path, degrees):
    plain, tagged = write_video(tmp_path / "a.mp4", [scene(1)] * 2), tmp_path / "b.mp4"
    ffmpeg = ["ffmpeg", "-v", "error", "-i"]
    tag = ["-c", "copy", "-metadata:s:v", f"rotate={degrees}"]
    subprocess.run([*ffmpeg, plain, *tag, tagged], check=True)
    subprocess.run([*ffmpeg, tagged, "-frames:v", "1", tmp_path / "b.png"], check=True)
    seen = next(read_video(tagged, 4)).original()
    assert cv2.PSNR(seen, cv2.imread(str(tmp_path / "b.png"))) > 28
    assert (seen.shape[0] > seen.shape[1]) == (degrees != 180)


def test_the_gate_sees_the_first_frame_at_or_after_each_tick(tmp_path):
    video = write_video(tmp_path / "v.mp4", [scene(0, (64, 48))] * 12, fps=10)
    assert [round(frame.t, 2) for frame in read_video(video, 4)] == [0, 0.3, 0.5, 0.8, 1.0]
