"""A made-up task for view evolution, and a model that solves it if it is shown the lit picture."""

from functools import cache

import numpy as np

from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.images import pixels_of
from cloud_bridge.core.query import Query
from cloud_bridge.learning.examples import Example, Splits
from saccade import pictures
from tests.fakes.actor import Actor
from tests.support import skill

START = skill("look", body="Look.", view={}, layout={"max_images_per_request": 1})
SECRET = "seven orange herons"
BRIGHTEST = {"select": "topk(bright, 1)"}
MISLEADING = {"skill": "Look, and then say nothing useful."}


@cache
def example(number):
    """Of three pictures only the first is bright, and an even choice misses it."""
    shades = (20 + number, 60 + number, 200 + number)
    frames = [pictures.photo(np.full((48, 64, 3), shade, np.uint8)) for shade in shades]
    evidence = [Evidence(str(age), frame, age) for age, frame in enumerate(frames)]
    query = Query(f"<b>What</b> is lit in room {number}?", evidence, brief=True)
    id, scored = f"room-{number}", lambda reply: float(reply == SECRET)
    return Example(id, id, query.question, [SECRET], lambda: query, scored, 1000)


SPLITS = Splits(*([*map(example, range(first, first + 6))] for first in (0, 10, 20)))


def answering(can=lambda question: True):
    def script(prompt):
        if not prompt.pictures:
            return {"requirements": ["the light", "the room", "the lamp", "a fourth"]}
        lit = any(pixels_of(each.jpeg).mean() > 150 for each in prompt.pictures)
        if "supported" in prompt.instructions or "Yes or no?" in prompt.question:
            return {"supported": [lit, True, lit]} if prompt.instructions else ("No", "Yes")[lit]
        able = lit and can(prompt.question) and "nothing useful" not in prompt.instructions
        return SECRET if able else "darkness"

    return Actor(script)
