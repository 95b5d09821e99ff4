"""Reading frames from a video."""

import subprocess

import av
import cv2
import numpy as np
import pytest

from saccade.video import read_range, read_video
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


@pytest.mark.parametrize("transfer", ["arib-std-b67", "smpte2084"])
@pytest.mark.realtime
def test_hdr_video_looks_like_the_picture_that_it_was_made_from(tmp_path, transfer):
    colours = np.uint8([[(40, 40, 190), (60, 160, 40), (180, 90, 30), (20,) * 3, (170,) * 3]])
    source, video = colours.repeat(80, axis=0).repeat(32, axis=1), tmp_path / "hdr.mov"
    cv2.imwrite(str(tmp_path / "sdr.png"), source)
    to_hdr = f"zscale=tin=709:pin=709:t={transfer}:p=2020:m=2020_ncl:r=tv:npl=203"
    filters = ["-vf", f"format=gbrp,{to_hdr},format=yuv420p10le"]
    tags = ["-color_trc", transfer, "-color_primaries", "bt2020", "-colorspace", "bt2020nc"]
    ffmpeg = ["ffmpeg", "-v", "error", "-i", tmp_path / "sdr.png"]
    subprocess.run([*ffmpeg, *filters, *tags, "-c:v", "libx265", "-crf", "5", video], check=True)
    for frames in (read_video(video, 4), read_range(video, 4, 0, 0)):
        (frame,) = frames
        assert np.allclose(frame.original()[70, 16::32], colours[0], atol=15)


def test_ordinary_video_is_left_as_it_is_decoded(tmp_path):
    video = write_video(tmp_path / "v.mp4", [scene(0, (64, 48))])
    with av.open(video) as container:
        decoded = next(container.decode(video=0)).to_ndarray(format="bgr24")
    assert (next(read_video(video, 4)).original() == decoded).all()
