"""Helpers for a reply that is not spoken: its whole text, and the JSON in it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cloud_bridge.core.prompt import Prompt
from cloud_bridge.models.base import CutOff, VisionModel

_MAX_STARTS = 200


async def whole_reply(model: VisionModel, prompt: Prompt) -> str:
    """The text of a reply. One that was lost on the way raises its error."""
    pieces = []
    async for event in model.stream(prompt):
        if isinstance(event, CutOff) and event.error:
            raise event.error
        if isinstance(event, str):
            pieces.append(event)
    return "".join(pieces)


def json_objects(text: str, nested: bool = False) -> Iterator[dict[str, Any]]:
    """The whole JSON objects in a text, with lower-case keys. With `nested`, inner ones too."""
    decoder, end = json.JSONDecoder(strict=False), 0
    for start in [*re.finditer(r'\{\s*"', text)][:_MAX_STARTS]:
        if nested or start.start() >= end:
            with suppress(ValueError, RecursionError):
                fields, end = decoder.raw_decode(text, start.start())
                yield {key.lower(): value for key, value in fields.items()}
