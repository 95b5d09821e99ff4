"""The routes of the device protocol: uploads, the bank, originals, releases and conversations."""

import asyncio
import sqlite3
import textwrap
import time
from contextlib import ExitStack, closing, suppress
from functools import partial

from aiohttp import WSMsgType, web

from cloud_bridge.answering.speech.spoken_form import spoken_form
from cloud_bridge.api import uploads
from cloud_bridge.limits import BODY_DEADLINE_S, read_body
from cloud_bridge.pipeline.device_requests import DeviceRequests
from cloud_bridge.pipeline.replies import ReplyStream
from cloud_bridge.pipeline.transcription import SpeculativeTranscription
from cloud_bridge.privacy.handover import refusal_of
from cloud_bridge.services import CALLER, SERVICES, WEARER
from cloud_bridge.storage.offers import ReleaseOffers
from saccade import wire
from saccade.errors import SaccadeError

_MAX_TEXT_CHARS = 4000  # of wire.Text

routes = web.RouteTableDef()


@routes.post(wire.RECORDS_ROUTE)
async def _records(request: web.Request) -> web.Response:
    arrived = time.time()
    upload, size = await _body(request, wire.Upload)
    services, caller, wearer = request.app[SERVICES], request[CALLER], request[WEARER]
    with services.limits.uploads.hold("everyone"):
        receipt = await uploads.accept(services.devices, caller, wearer, upload, arrived, size)
    if receipt.newest_watch:
        services.watcher.woken.set()
    return _reply(wire.pack(receipt))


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


@routes.post(wire.RELEASE_ROUTE)
async def _release(request: web.Request) -> web.Response:
    (asked, _), wearer = await _body(request, wire.ReleaseRequest), request[WEARER]
    data = await asyncio.to_thread(ReleaseOffers(wearer.data).piece, wearer.name, asked)
    return _reply(wire.pack(wire.ReleasePiece(data=data)))


@routes.get(wire.CONVERSATION_ROUTE)
async def _conversation(request: web.Request) -> web.WebSocketResponse:
    request.app[SERVICES].limits.admit_question(request[CALLER])
    socket = web.WebSocketResponse(max_msg_size=wire.MAX_MESSAGE_BYTES, compress=False)
    await socket.prepare(request)
    connection = _TurnConnection(request, socket)
    with suppress(TimeoutError, ConnectionError):
        try:
            if started := await connection.receive_turn():
                async with asyncio.timeout(wire.MAX_TURN_S + 30):
                    await connection.send_replies(*started)
        except wire.BadMessage as error:
            refusal = wire.Failed(cause=str(error)[:1000], spoken="The bridge can't read that.")
            await connection.send(refusal)
        finally:
            await socket.close()
    await _count(request, connection.size)
    return socket


class _TurnConnection:
    """The WebSocket that carries one turn. `size` counts its bytes, both ways."""

    def __init__(self, request: web.Request, socket: web.WebSocketResponse) -> None:
        self._request, self._socket = request, socket
        self._access, self._caller = request.app[SERVICES].access, request[CALLER]
        self.size = 0

    async def send(self, reply: wire.Reply) -> None:
        self.size += len(data := wire.pack(reply))
        await self._socket.send_bytes(data)

    async def receive_turn(self) -> tuple[wire.Ask, ReplyStream] | None:
        """Buffer the speech, and start the turn at its Ask. One given up before leaves nothing."""
        services, wearer = self._request.app[SERVICES], self._request[WEARER]
        caller, turns = self._caller, services.turn_manager
        with ExitStack() as unless_asked, ExitStack() as predicting, services.foreground.active():
            utterance = unless_asked.enter_context(closing(services.new_utterance(caller, wearer)))
            async with asyncio.timeout(BODY_DEADLINE_S):
                while (frame := await self._socket.receive()).type is WSMsgType.BINARY:
                    self.size += len(frame.data)
                    message = (await asyncio.to_thread(wire.unpack, wire.Opening, frame.data)).root
                    await self._access.check(caller)
                    if isinstance(message, wire.TurnPart | wire.Ask) and message.replaces:
                        await turns.withdraw(caller, wearer, message.replaces)
                    if isinstance(message, wire.TurnPart):
                        started = utterance.add(message)
                        if started and message.pause_number is not None:
                            sending = self._send_prediction(started, message.pause_number)
                            predicting.callback(asyncio.create_task(sending).cancel)
                    elif isinstance(message, wire.Ask):
                        check = partial(refusal_of, services.devices, caller, wearer, message)
                        if refusal := await asyncio.to_thread(check):
                            await self.send(refusal)
                            break
                        unless_asked.pop_all()
                        return message, turns.spoken(caller, wearer, message, utterance)
        return None

    async def _send_prediction(self, transcription: SpeculativeTranscription, number: int) -> None:
        with suppress(SaccadeError, sqlite3.DatabaseError, ConnectionError):  # the Ask reports it
            await self.send(await transcription.prediction(number))

    async def send_replies(self, ask: wire.Ask, stream: ReplyStream) -> None:
        """Send each reply that this device understands, up to the end of the turn."""
        reading = asyncio.create_task(self._receive_responses(stream.requests))
        try:
            if ask.understands(wire.Received()):
                await self.send(wire.Received())
            async for reply in self._access.checked(self._caller, stream.follow()):
                if ask.understands(reply):
                    for part in as_spoken(reply):
                        await self.send(part)
        finally:
            await self._socket.close()
            reading.cancel()

    async def _receive_responses(self, requests: DeviceRequests) -> None:
        """Pass on views and photos. Pings are answered only while this is reading."""
        with suppress(wire.BadMessage):
            async for frame in self._socket:
                if frame.type is WSMsgType.BINARY:
                    self.size += len(frame.data)
                    message = (await asyncio.to_thread(wire.unpack, wire.AfterAsk, frame.data)).root
                    if isinstance(message, wire.DeviceResponse):
                        requests.receive(message)
        requests.disconnect()


def as_spoken(reply: wire.Reply) -> list[wire.Reply]:
    """A reply with its text in the spoken form, in several parts if that outgrows a message."""
    if not isinstance(reply, wire.Sentence | wire.Notice):
        return [reply]
    parts = textwrap.wrap(spoken_form(reply.text), _MAX_TEXT_CHARS, break_on_hyphens=False)
    return [reply.model_copy(update={"text": part}) for part in parts]


async def _body(request: web.Request, kind: type[wire.M]) -> tuple[wire.M, int]:
    body = await read_body(request, wire.MAX_MESSAGE_BYTES)
    await request.app[SERVICES].access.check(request[CALLER])  # a body may be long in coming
    try:
        return await asyncio.to_thread(wire.unpack, kind, body), len(body)
    except wire.BadMessage as error:
        raise web.HTTPBadRequest(text=f"{error}\n") from error


def _reply(body: bytes) -> web.Response:
    return web.Response(body=body, content_type=wire.CONTENT_TYPE)


async def _count(request: web.Request, size: int) -> None:
    with suppress(sqlite3.DatabaseError):  # the next upload reports it
        await asyncio.to_thread(request[WEARER].device_status.note, request[CALLER].name, size)
