"""Draw the clips of the sample scenarios: a head that rests on three panels of a wall in turn.

Usage: python scripts/make_arena_clips.py
"""

from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

SCENARIOS = Path(__file__).parents[1] / "workbench/arena/sample/scenarios"
WIDTH, HEIGHT, FPS, MARGIN = 640, 360, 10, 20
REST_S, TURN_S = 3, 0.6
WALLS = ("#c9d6c3", "#dcc7a8", "#a9bdd1")


def write(draw, place, text, size, colour="black"):
    draw.text(place, text, fill=colour, font=ImageFont.load_default(size), anchor="mm")


def shelf(draw, name, count, colour):
    draw.rectangle((40, 260, 600, 280), fill="#6b4a2b")
    for left in range(70, 70 + 125 * count, 125):
        draw.rounded_rectangle((left, 120, left + 105, 260), 14, fill=colour, outline="black")
        draw.rectangle((left + 12, 100, left + 93, 122), fill="#444444")
        draw.rectangle((left + 4, 170, left + 101, 210), fill="white")
        write(draw, (left + 52, 190), name, 22)


def meter(draw, name, reading, colour):
    draw.rounded_rectangle((150, 50, 490, 310), 24, fill=colour, outline="black", width=3)
    write(draw, (320, 105), name, 36)
    draw.rectangle((190, 150, 450, 240), fill="black")
    write(draw, (320, 195), reading, 64, "white")


def door(draw, room, name, colour):
    draw.rectangle((170, 10, 470, 360), fill=colour, outline="black", width=4)
    draw.ellipse((430, 250, 454, 274), fill="gold")
    draw.rectangle((200, 70, 440, 190), fill="white", outline="black")
    write(draw, (320, 108), room, 44)
    write(draw, (320, 162), name, 28)


CLIPS = {
    "pantry": (shelf, ("RICE", 3, "#f0ead6"), ("LENTILS", 1, "#c8612f"), ("OATS", 4, "#b9a05c")),
    "meters": (
        meter,
        ("WATER m3", "00731", "#5b9bd5"),
        ("POWER kWh", "48260", "#d9d9d9"),
        ("GAS m3", "09154", "#e6c229"),
    ),
    "corridor": (
        door,
        ("2.04", "ARCHIVE", "#8a5a3c"),
        ("2.07", "FIRST AID", "#3f8f5b"),
        ("2.11", "WORKSHOP", "#a23c3c"),
    ),
}


def wall(thing, panels):
    whole = Image.new("RGB", (3 * WIDTH + 2 * MARGIN, HEIGHT + 2 * MARGIN), "#888888")
    for place, facts in enumerate(panels):
        draw = ImageDraw.Draw(panel := Image.new("RGB", (WIDTH, HEIGHT), WALLS[place]))
        for y in range(0, HEIGHT, 30 + 15 * place):
            draw.line((0, y, WIDTH, y + 40 * (place - 1)), fill="#ffffff")
        thing(draw, *facts)
        whole.paste(panel, (MARGIN + place * WIDTH, MARGIN))
    return whole


def frames(whole):
    for t in np.arange(0, 3 * REST_S + 2 * TURN_S, 1 / FPS):
        panel, into = divmod(t, REST_S + TURN_S)
        turned = max(into - REST_S, 0) / TURN_S
        x, y = MARGIN + (panel + turned) * WIDTH + 3 * np.sin(t), MARGIN + 2 * np.sin(1.7 * t)
        frame = whole.crop((round(x), round(y), round(x) + WIDTH, round(y) + HEIGHT))
        yield frame.filter(ImageFilter.BoxBlur((25, 0))) if turned else frame


for name, (thing, *panels) in CLIPS.items():
    (folder := SCENARIOS / name / "data/clip").mkdir(parents=True, exist_ok=True)
    with av.open(folder / f"{name}.mp4", "w") as container:
        stream = container.add_stream("libx264", FPS, {"crf": "28"})
        stream.width, stream.height = WIDTH, HEIGHT
        for frame in frames(wall(thing, panels)):
            container.mux(stream.encode(av.VideoFrame.from_image(frame)))
        container.mux(stream.encode())
