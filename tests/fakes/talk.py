"""Saying things to the real bridge, through the scripted transcriber."""

from device.system import clock
from saccade import wire
from tests.fakes.model_server import texts_in
from tests.support import question


class Talk:
    def __init__(self, link, model):
        self.link, self.model, self.turns = link, model, 0
        self.commands = None  # those that the glasses have, if they take any
        self.more = {}  # other fields of each Ask
        self.replies = []

    async def __call__(self, words, ago=0, id=None, after=None):
        self.turns += 1
        self.model.transcript = words
        now = clock.device_time()
        asked = question(id or f"q{self.turns}", wire.DeviceTime(boot=now.boot, t=now.t - ago))
        asked = asked.model_copy(update={"after": after})
        takes = {"takes_commands": bool(self.commands), "commands": self.commands}

        async def messages():
            yield wire.Ask(now=clock.device_time(), question=asked, **takes, **self.more)

        self.replies = replies = [reply async for reply in self.link.converse(messages(), None)]
        return " ".join(reply.text for reply in replies if reply.kind == "sentence")

    @property
    def prompt(self):
        return "\n".join(texts_in(self.model.requests[-1]))
