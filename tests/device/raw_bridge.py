"""A bridge that speaks raw MessagePack, so that it can say what no release of Saccade would."""

from contextlib import asynccontextmanager

import msgpack
import numpy as np
from aiohttp import web

from device.system import clock
from saccade import wire
from saccade.skills.bank import Bank
from tests.support import skill

BANK = Bank([skill("only")])
ANSWER = [{"kind": "heard", "text": "What is it?"}, {"kind": "sentence", "text": "A cat."}]


def command(action, erase=False, **more):
    """The replies to a command. With `erase` it comes with an erasure of the last minute."""
    order = {"action": action, **more}
    if erase:
        now = clock.device_time()
        span = {"boot": now.boot, "start": now.t - 60, "end": now.t}
        order["erasure"] = {"id": "erasure", "at": now.model_dump(), "spans": [span], **more}
    return [{"kind": "heard", "text": action, "remark": True, "order": order}]


class RawBridge:
    """Each turn gets `replies`, between a Received and a Done. `extra` keys go in every message.

    `on_ask` is called before the replies are sent. Like the real bridge, it gives a scan for
    commands no answer.
    """

    token = "any"

    def __init__(self):
        self.replies, self.extra, self.on_ask = ANSWER, {}, lambda: None
        self.asks, self.records = [], []

    def _pack(self, message):
        return msgpack.packb(message | self.extra)

    async def _converse(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        async for message in socket:
            if (ask := msgpack.unpackb(message.data))["kind"] == "ask":
                self.asks.append(ask)
                self.on_ask()
                is_command = any("order" in reply for reply in self.replies)
                replies = self.replies if is_command or not ask["screened"] else []
                for reply in [{"kind": "received"}, *replies, {"kind": "done"}]:
                    await socket.send_bytes(self._pack(reply))
        return socket

    async def _receive(self, request):
        ids = [record["id"] for record in msgpack.unpackb(await request.read())["records"]]
        self.records += ids
        receipt = {"stored": ids, "refused": {}, "bank": BANK.version, "utc": 1e9}
        return web.Response(body=self._pack(receipt))

    async def _send_bank(self, request):
        return web.Response(body=self._pack(BANK.changes_since(None).model_dump()))


@asynccontextmanager
async def serving_raw():
    bridge, app = RawBridge(), web.Application(client_max_size=wire.MAX_MESSAGE_BYTES)
    app.router.add_get(wire.CONVERSATION_ROUTE, bridge._converse)
    app.router.add_post(wire.RECORDS_ROUTE, bridge._receive)
    app.router.add_post(wire.BANK_ROUTE, bridge._send_bank)
    runner = web.AppRunner(app, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    bridge.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield bridge
    finally:
        await runner.cleanup()


async def settled(glasses):
    await glasses.session.settled()
    await glasses.machine.until_idle()


async def take_turn(glasses, room):
    """A live turn with no wait for the microphone. Returns the sentences that it led to."""
    await settled(glasses)
    before = len(room.said)
    glasses.session.start_turn()
    glasses.session.end_speech(np.ones(1600, np.int16))
    await settled(glasses)
    return room.said[before:]
