"""Make the composite tasks that docs/benchmarks.md measures, from scikit-image's photographs.

Usage: python scripts/make_view_tasks.py OUT [SCANS]
SCANS is a data.jsonl of scanned pages; with it, OUT/cluttered has each held up in a busy scene.
"""

import json
import random
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from skimage import data

FRAME = (2304, 1296)
SPLITS = ("train", "gate", "test")
SHARP = ("coffee", "astronaut", "rocket", "chelsea", "brick", "grass", "gravel", "coins", "camera")
COINS = [(46, 54), (99, 56), (155, 51), (215, 51), (276, 52), (45, 125), (102, 125), (206, 124)]
THINGS = {"cat": "chelsea", "cup": "coffee", "rocket": "rocket", "astronaut": "astronaut"}


def photograph(name):
    return Image.fromarray(getattr(data, name)()).convert("RGB")


def clutter(rng):
    """Photographs at their own size or smaller, so that every part of the frame is sharp."""
    frame = Image.fromarray(np.tile(data.gravel(), (3, 5))).convert("RGB").crop((0, 0, *FRAME))
    for _ in range(70):
        piece = photograph(rng.choice(SHARP))
        piece.thumbnail((rng.randint(300, 600),) * 2)
        piece = piece.convert("RGBA").rotate(rng.uniform(-30, 30), Image.BICUBIC, expand=True)
        frame.paste(piece, [rng.randint(-250, side - 150) for side in FRAME], piece)
    return frame


def hold_up(page, rng):
    frame, page = clutter(rng), page.convert("RGBA")
    page.thumbnail((FRAME[0], round(FRAME[1] * rng.uniform(0.6, 0.8))), Image.LANCZOS)
    page = page.rotate(rng.uniform(-4, 4), Image.BICUBIC, expand=True)
    frame.paste(page, [rng.randint(0, a - b) for a, b in zip(FRAME, page.size, strict=True)], page)
    return frame


def room(rng):
    wall = photograph(rng.choice(("brick", "grass", "gravel"))).resize(FRAME)
    paint = Image.new("RGB", FRAME, tuple(rng.randint(30, 160) for _ in range(3)))
    return Image.blend(wall.filter(ImageFilter.GaussianBlur(12)), paint, 0.5)


def cluttered(folder, rng, scans):
    rows = [json.loads(line) for line in scans.read_text().splitlines()]
    for name in sorted({name for row in rows for name in row["images"]}):
        hold_up(Image.open(scans.parent / name), rng).save(folder / name, quality=88)
    return rows


def counting(folder, rng):
    """From two to six coins on a table, at arm's length."""
    mask = Image.new("L", (64, 64))
    ImageDraw.Draw(mask).ellipse((2, 2, 62, 62), 255)
    for number in range(60):
        frame, count = room(rng), 2 + number // 3 % 5
        left, top = (rng.randint(0, side - 400) for side in FRAME)
        for cell in rng.sample(range(16), count):
            x, y = rng.choice(COINS)
            coin = photograph("coins").crop((x - 19, y - 19, x + 19, y + 19)).resize(mask.size)
            place = [90 * step + rng.randint(0, 20) for step in divmod(cell, 4)]
            frame.paste(coin, (left + place[0], top + place[1]), mask)
        frame.save(folder / f"{number}.jpg", quality=88)
        yield row(number, "How many coins are there?", [f"{number}.jpg"], [count, WORDS[count]])


WORDS = ("zero", "one", "two", "three", "four", "five", "six")


def happening(folder, rng):
    """Nine looks at a room. In one of them something has appeared, and in the next it has gone."""
    for number in range(48):
        wall, (name, source) = room(rng).resize((560, 320)), [*THINGS.items()][number // 3 % 4]
        thing, moment = photograph(source), rng.randrange(1, 8)
        thing.thumbnail((260, 220))
        names = [f"{number}-{look}.jpg" for look in range(9)]
        for look, file in enumerate(names):
            x, y = rng.randint(0, 48), rng.randint(0, 32)
            frame = wall.crop((x, y, x + 512, y + 288))
            if look == moment:
                frame.paste(thing, (rng.randint(0, 250), rng.randint(0, 60)))
            frame.save(folder / file, quality=88)
        more = {"options": [*THINGS], "meta": {"frame_times_s": [*range(0, 18, 2)]}}
        yield row(number, "What just went past?", names, name) | more


def row(number, question, images, answer):
    fields = {"question": question, "images": images, "answer": answer}
    return {"id": f"q{number}", **fields, "group_key": f"g{number}", "split": SPLITS[number % 3]}


def main(out, scans=None):
    makers = {"counting": counting, "happening": happening}
    if scans:
        makers["cluttered"] = lambda folder, rng: cluttered(folder, rng, scans)
    for name, make in makers.items():
        (out / name).mkdir(parents=True, exist_ok=True)
        rows = make(out / name, random.Random(0))
        (out / name / "data.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in rows))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
