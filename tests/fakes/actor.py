"""A scripted model that needs no server. It shows mechanics only."""

import json

from cloud_bridge.core.prompt import Usage


class Actor:
    """`script` takes a prompt, and gives text, or something to be written as JSON."""

    name, max_pictures, small, own = "actor", 8, False, False

    def __init__(self, script):
        self.script, self.prompts = script, []

    async def load(self):
        pass

    async def reply(self, prompt, write, notify):
        self.prompts.append(prompt)
        said = self.script(prompt)
        for word in (said if isinstance(said, str) else json.dumps(said)).split(" "):
            write(f"{word} ")
        return Usage(len(prompt.pictures), 100 * len(prompt.pictures), 5, 0.001)


def in_turn(*replies):
    """The last is repeated."""
    left = [*replies]
    return Actor(lambda _: left.pop(0) if len(left) > 1 else left[0])
