"""Make the samples: head-like pans along a wall of photographs, and what their wearer says.

Run with the dev extra installed: .venv/bin/python -m scripts.make_sample
"""

from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage import data

from saccade.sound import to_opus
from tests.fakes.asker import spoken

OUT = Path(__file__).parent.parent / "workbench" / "sample"
FPS, SIZE, SECONDS = 15, (640, 480), 18
SPACING, WALL_HEIGHT = 900, 800
# When the head arrives at and leaves which photograph. The first is looked at twice.
GAZE = [(0, 2.5, 0), (3.2, 5.5, 1), (6.2, 8, 0), (9, 11, 2), (11.7, SECONDS, 3)]
QUESTION_AT_S = 13
TOUR_GAZE = [(0, 2.5, 0), (3.2, 5.5, 1), (6.2, 9, 2)]
TOUR_LABEL = [
    "Oat drink",
    "Shake well before use.",
    "Once open, keep cold",
    "and use within 5 days.",
]
TOUR_WORDS = {
    "1-read": "What does this label say?",
    "2-find": "Where did I leave my cup?",
    "3-absent": "Have you seen my umbrella?",
    "4-timer": "Set a timer for five seconds.",
}


def label():
    picture = Image.new("RGB", (560, 400), (246, 240, 222))
    for row, line in enumerate(TOUR_LABEL):
        font = ImageFont.load_default(38 if row else 52)
        ImageDraw.Draw(picture).text((280, 115 + 58 * row), line, (30, 50, 90), font, anchor="mm")
    return np.array(picture)


def wall(photographs):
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


def frame_at(canvas, gaze, t):
    """What the head sees at time t: it eases between photographs and never quite rests."""
    place = gaze[0][2]
    for (_, leaves, here), (arrives, _, there) in zip(gaze, gaze[1:], strict=False):  # noqa: RUF007
        progress = np.clip((t - leaves) / (arrives - leaves), 0, 1)
        place += (there - here) * progress**2 * (3 - 2 * progress)
    x = SPACING * (place + 0.5) + 6 * np.sin(1.3 * t) + 2 * np.sin(4.1 * t)
    y = WALL_HEIGHT / 2 + 5 * np.sin(0.9 * t + 1) + 2 * np.sin(3.3 * t)
    matrix = cv2.getRotationMatrix2D((x, y), 1.2 * np.sin(0.7 * t), 1)
    matrix[:, 2] += (SIZE[0] / 2 - x, SIZE[1] / 2 - y)
    return cv2.warpAffine(canvas, matrix, SIZE, borderMode=cv2.BORDER_REFLECT)


def write_scene(path, photographs, gaze):
    canvas = wall(photographs)
    with av.open(path, "w", options={"movflags": "faststart"}) as file:
        stream = file.add_stream("libx264", rate=FPS, options={"crf": "28", "preset": "slow"})
        stream.width, stream.height = SIZE
        for index in range(FPS * gaze[-1][1]):
            exposure = [
                frame_at(canvas, gaze, index / FPS + dt) for dt in np.linspace(0, 1 / 40, 12)
            ]
            picture = np.mean(exposure, axis=0).astype(np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
        file.mux(stream.encode(None))


def write_question():
    photographs = [data.coffee(), data.astronaut(), data.rocket(), data.chelsea()]
    write_scene(OUT / "scene.mp4", photographs, GAZE)
    (OUT / "question.opus").write_bytes(to_opus(spoken("What am I looking at?", QUESTION_AT_S)))


def write_tour():
    write_scene(OUT / "tour" / "scene.mp4", [data.coffee(), data.chelsea(), label()], TOUR_GAZE)
    for name, words in TOUR_WORDS.items():
        (OUT / "tour" / f"{name}.opus").write_bytes(to_opus(spoken(words, after_s=0.3)))


if __name__ == "__main__":
    write_question()
    write_tour()
