"""Make the demo's sample: a head-like pan along a wall of photographs, and a spoken question.

Run with the dev extra installed: .venv/bin/python -m scripts.make_sample
"""

from pathlib import Path

import av
import cv2
import numpy as np
from skimage import data

from saccade.sound import to_opus
from tests.fakes.asker import spoken

OUT = Path(__file__).parent.parent / "workbench" / "sample"
FPS, SIZE, SECONDS = 15, (640, 480), 18
SPACING, WALL_HEIGHT = 900, 800
# When the head arrives at and leaves which photograph. The first is looked at twice.
GAZE = [(0, 2.5, 0), (3.2, 5.5, 1), (6.2, 8, 0), (9, 11, 2), (11.7, SECONDS, 3)]
QUESTION_AT_S = 13


def wall():
    photographs = [data.coffee(), data.astronaut(), data.rocket(), data.chelsea()]
    bricks = np.tile(data.brick(), (2, 8))[:WALL_HEIGHT, : SPACING * len(photographs)]
    canvas = (bricks[..., None] * np.array([0.75, 0.9, 1.15])).clip(0, 255).astype(np.uint8)
    for place, photograph in enumerate(photographs):
        scale = 400 / photograph.shape[0]
        picture = cv2.resize(photograph[..., ::-1], None, fx=scale, fy=scale)
        framed = cv2.copyMakeBorder(picture, *[8] * 4, cv2.BORDER_CONSTANT, value=(235,) * 3)
        height, width = framed.shape[:2]
        top, left = (WALL_HEIGHT - height) // 2, SPACING * place + (SPACING - width) // 2
        canvas[top : top + height, left : left + width] = framed
    return canvas


def frame_at(canvas, t):
    """What the head sees at time t: it eases between photographs and never quite rests."""
    place = GAZE[0][2]
    for (_, leaves, here), (arrives, _, there) in zip(GAZE, GAZE[1:], strict=False):  # noqa: RUF007
        progress = np.clip((t - leaves) / (arrives - leaves), 0, 1)
        place += (there - here) * progress**2 * (3 - 2 * progress)
    x = SPACING * (place + 0.5) + 6 * np.sin(1.3 * t) + 2 * np.sin(4.1 * t)
    y = WALL_HEIGHT / 2 + 5 * np.sin(0.9 * t + 1) + 2 * np.sin(3.3 * t)
    matrix = cv2.getRotationMatrix2D((x, y), 1.2 * np.sin(0.7 * t), 1)
    matrix[:, 2] += (SIZE[0] / 2 - x, SIZE[1] / 2 - y)
    return cv2.warpAffine(canvas, matrix, SIZE, borderMode=cv2.BORDER_REFLECT)


def write_scene():
    canvas = wall()
    with av.open(OUT / "scene.mp4", "w", options={"movflags": "faststart"}) as file:
        stream = file.add_stream("libx264", rate=FPS, options={"crf": "28", "preset": "slow"})
        stream.width, stream.height = SIZE
        for index in range(FPS * SECONDS):
            exposure = [frame_at(canvas, index / FPS + dt) for dt in np.linspace(0, 1 / 40, 12)]
            picture = np.mean(exposure, axis=0).astype(np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
        file.mux(stream.encode(None))


def write_question():
    (OUT / "question.opus").write_bytes(to_opus(spoken("What am I looking at?", QUESTION_AT_S)))


if __name__ == "__main__":
    write_scene()
    write_question()
