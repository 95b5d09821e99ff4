"""The device protocol: uploads, the bank, and a conversation."""

import asyncio
import sqlite3
import time
from contextlib import ExitStack, suppress

from aiohttp import WSMsgType, web

from cloud_bridge.answering.executor.renderers import DeviceRenderer
from cloud_bridge.api import uploads
from cloud_bridge.limits import BODY_DEADLINE_S, read_body
from cloud_bridge.pipeline.replies import ReplyStream
from cloud_bridge.services import CALLER, SERVICES, WEARER
from saccade import wire

routes = web.RouteTableDef()


@routes.post(wire.RECORDS_ROUTE)
async def _records(request: web.Request) -> web.Response:
    arrived = time.time()
    upload, size = await _body(request, wire.Upload)
    parts = (request[CALLER].name, request[WEARER], upload, arrived, size)
    with request.app[SERVICES].limits.uploads.hold("everyone"):
        return _reply(wire.pack(await uploads.take(*parts)))


@routes.post(wire.BANK_ROUTE)
async def _bank(request: web.Request) -> web.Response:
    (asked, size), wearer = await _body(request, wire.BankRequest), request[WEARER]

    def changes() -> bytes:
        base = wearer.bank_history.get(asked.have) if asked.have else None
        return wire.pack(wearer.bank().changes_since(base))

    body = await asyncio.to_thread(changes)
    await _count(request, size + len(body))
    return _reply(body)


@routes.post(wire.ORIGINAL_ROUTE)
async def _original(request: web.Request) -> web.Response:
    original, size = await _body(request, wire.Original)
    await asyncio.to_thread(uploads.keep_original, request[WEARER], original)
    await _count(request, size)
    return _reply(wire.pack(wire.OriginalReceipt(id=original.id)))


@routes.get(wire.CONVERSATION_ROUTE)
async def _conversation(request: web.Request) -> web.WebSocketResponse:
    request.app[SERVICES].limits.admit_question(request[CALLER])
    socket = web.WebSocketResponse(max_msg_size=wire.MAX_MESSAGE_BYTES, compress=False)
    await socket.prepare(request)
    conversation = _Conversation(request, socket)
    with suppress(TimeoutError, ConnectionError):
        try:
            if turn := await conversation.listen():
                async with asyncio.timeout(wire.MAX_TURN_S + 30):
                    await conversation.answer(turn)
        except wire.BadMessage as error:
            refusal = wire.Failed(cause=str(error)[:1000], spoken="The bridge can't read that.")
            await conversation.send(refusal)
        finally:
            await socket.close()
    await _count(request, conversation.size)
    return socket


class _Conversation:
    def __init__(self, request: web.Request, socket: web.WebSocketResponse) -> None:
        self._request = request
        self._socket = socket
        self.size = 0

    async def send(self, reply: wire.Reply) -> None:
        self.size += len(data := wire.pack(reply))
        await self._socket.send_bytes(data)

    async def listen(self) -> ReplyStream | None:
        """A turn that is given up before its Ask leaves nothing."""
        turns, wearer = self._request.app[SERVICES].turns, self._request[WEARER]
        draft = turns.draft(wearer)
        with ExitStack() as unless_asked, turns.floor.take():
            unless_asked.callback(draft.drop)
            async with asyncio.timeout(BODY_DEADLINE_S):
                while (message := await self._socket.receive()).type is WSMsgType.BINARY:
                    self.size += len(message.data)
                    said = wire.unpack(wire.Opening, message.data).root
                    if isinstance(said, wire.Ask):
                        unless_asked.pop_all()
                        turn = turns.join(self._request[CALLER], wearer, said, draft)
                        if said.takes_commands:
                            await self.send(wire.Received())
                        return turn
                    if isinstance(said, wire.TurnPart):
                        draft.add(said)
        return None

    async def answer(self, turn: ReplyStream) -> None:
        reading = asyncio.create_task(self._read_views(turn.glasses))
        try:
            async for reply in turn.follow():
                await self.send(reply)
        finally:
            await self._socket.close()
            reading.cancel()

    async def _read_views(self, glasses: DeviceRenderer) -> None:
        """Pings, too, are answered only while something is reading."""
        with suppress(wire.BadMessage):
            async for message in self._socket:
                if message.type is WSMsgType.BINARY:
                    self.size += len(message.data)
                    glasses.receive(
                        await asyncio.to_thread(wire.unpack, wire.RenderedViews, message.data)
                    )
        glasses.leave()


async def _body(request: web.Request, kind: type[wire.M]) -> tuple[wire.M, int]:
    body = await read_body(request, wire.MAX_MESSAGE_BYTES)
    try:
        return await asyncio.to_thread(wire.unpack, kind, body), len(body)
    except wire.BadMessage as error:
        raise web.HTTPBadRequest(text=f"{error}\n") from error


def _reply(body: bytes) -> web.Response:
    return web.Response(body=body, content_type=wire.CONTENT_TYPE)


async def _count(request: web.Request, size: int) -> None:
    with suppress(sqlite3.DatabaseError):  # the next upload reports it
        await asyncio.to_thread(request[WEARER].device_status.note, request[CALLER].name, size)
