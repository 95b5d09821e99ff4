"""The sample scenario that the arena's tests change, and a way to change it."""

import json

from workbench.arena.scenarios import SAMPLE

PANTRY = SAMPLE / "scenarios/pantry"


def edit_json(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))
