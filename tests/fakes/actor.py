"""A scripted model that needs no server. It shows mechanics only."""

import json

from cloud_bridge.core.prompt import Usage
from cloud_bridge.models.base import Capabilities, VisionModel


class Actor(VisionModel):
    """`script` takes a prompt, and gives text, or something to be written as JSON."""

    name = "actor"

    def __init__(self, script):
        self.script, self.prompts = script, []
        self.capabilities = Capabilities(max_pictures=8)

    async def stream(self, prompt):
        self.prompts.append(prompt)
        said = self.script(prompt)
        for word in (said if isinstance(said, str) else json.dumps(said)).split(" "):
            yield f"{word} "
        yield Usage(len(prompt.pictures), 100 * len(prompt.pictures), 5, 0.001)


def in_turn(*replies):
    """The last is repeated."""
    left = [*replies]
    return Actor(lambda _: left.pop(0) if len(left) > 1 else left[0])
