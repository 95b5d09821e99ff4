"""The routes of OpenAI's chat protocol, so that its clients can ask about the wearer's day."""

import asyncio
import base64
import itertools
import json
import time
from collections.abc import AsyncIterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Annotated, Any

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

from cloud_bridge.core.images import PHOTO_THREAD, AttachedPhoto, as_seen
from cloud_bridge.core.query import check_question
from cloud_bridge.jobs.budget import AT_THE_CAP
from cloud_bridge.limits import read_body
from cloud_bridge.pipeline.router import TypedQuestion
from cloud_bridge.services import CALLER, SERVICES, WEARER
from cloud_bridge.storage.turns import HISTORY_TURNS
from saccade import wire
from saccade.errors import SaccadeError, describe

MODEL = {"id": "saccade", "object": "model", "created": 0, "owned_by": "saccade"}
MAX_MESSAGES = 1000
MAX_PARTS = 64
MAX_BODY_BYTES = 28_000_000  # a phone's photo of 20 MB, in base64
PHOTO_DEADLINE_S = 60
_SMALL_BODY_BYTES = 1_000_000
_KINDS = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}

routes = web.RouteTableDef()


class _Address(BaseModel):
    """The URL of an image in a message."""

    url: str


class _Part(BaseModel):
    """One part of a message: text or an image."""

    type: str
    text: str = ""
    image_url: _Address | None = None


class _Message(BaseModel):
    """One message of a chat."""

    role: str
    content: str | Annotated[list[_Part], Field(max_length=MAX_PARTS, fail_fast=True)] | None = None

    @property
    def parts(self) -> list[_Part]:
        content = self.content or []
        return [_Part(type="text", text=content)] if isinstance(content, str) else content

    @property
    def text(self) -> str:
        return " ".join(part.text for part in self.parts)


class _StreamOptions(BaseModel):
    """The options of a streamed reply."""

    include_usage: bool | None = None


class _Chat(BaseModel):
    """A chat-completions request. Other fields, such as a temperature, are ignored."""

    messages: list[_Message] = Field(min_length=1, max_length=MAX_MESSAGES, fail_fast=True)
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    n: int | None = Field(default=None, ge=1, le=1)


def serves(request: web.Request) -> bool:
    return request.path.startswith(("/v1/chat/", "/v1/models"))


def error(refusal: web.HTTPException) -> dict[str, Any]:
    kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    cause = (refusal.text or refusal.reason).strip()
    kind = _KINDS.get(refusal.status, kind)
    return {"error": {"message": cause, "type": kind, "param": None, "code": None}}


@routes.get("/v1/models")
async def _models(request: web.Request) -> web.Response:
    return web.json_response({"object": "list", "data": [MODEL]})


@routes.get("/v1/models/{name}")
async def _model(request: web.Request) -> web.Response:
    if request.match_info["name"] != MODEL["id"]:
        raise web.HTTPNotFound(text=f"the only model is {MODEL['id']}")
    return web.json_response(MODEL)


@routes.post("/v1/chat/completions")
async def _complete(request: web.Request) -> web.StreamResponse:
    services, caller, wearer = request.app[SERVICES], request[CALLER], request[WEARER]
    chat, typed = await _receive(request)
    await asyncio.to_thread(wearer.device_status.note, caller.name, 0)
    await services.access.check(caller)
    turn = services.turn_manager.typed(caller, wearer, typed)
    pieces = _pieces(services.access.checked(caller, turn.follow()))
    first = await anext(pieces, "")  # a failure before it can still be a status
    head = {"id": f"chatcmpl-{typed.id}", "created": int(time.time()), "model": MODEL["id"]}

    async def usage() -> dict[str, int] | None:
        record = await asyncio.to_thread(wearer.turns.get, typed.id)
        if not (answer := record and record.answer) or answer.input_tokens is None:
            return None
        read, written = answer.input_tokens, answer.output_tokens or 0
        return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}

    if not chat.stream:
        text = "".join([first, *[piece async for piece in pieces]])
        choice = {"index": 0, "message": {"role": "assistant", "content": text}}
        whole = {"object": "chat.completion", "choices": [choice | {"finish_reason": "stop"}]}
        return web.json_response(head | whole | {"usage": await usage()})

    stream = web.StreamResponse(headers={"Cache-Control": "no-store", "X-Accel-Buffering": "no"})
    stream.content_type, head["object"] = "text/event-stream", "chat.completion.chunk"

    async def send(event: dict[str, Any]) -> None:
        await stream.write(f"data: {json.dumps(event)}\n\n".encode())

    async def add(finish: str | None = None, **delta: str) -> None:
        await send(head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    with suppress(ConnectionError, TimeoutError):
        async with asyncio.timeout(wire.MAX_TURN_S + 30):
            await stream.prepare(request)
            await add(role="assistant", content=first)
            try:
                async for piece in pieces:
                    await add(content=piece)
            except web.HTTPError as failure:
                await send(error(failure))
                return stream
            await add("stop")
            if chat.stream_options and chat.stream_options.include_usage:
                await send(head | {"choices": [], "usage": await usage()})
            await stream.write(b"data: [DONE]\n\n")
    return stream


async def _pieces(replies: AsyncIterator[wire.Reply]) -> AsyncIterator[str]:
    space = ""
    async for reply in replies:
        if isinstance(reply, wire.Sentence):
            yield space + reply.text
            space = " "
        elif isinstance(reply, wire.Failed):
            kind = web.HTTPTooManyRequests if reply.spoken == AT_THE_CAP else web.HTTPBadGateway
            # The bridge has tried again already, and each of a client's tries would be paid for.
            raise kind(text=reply.cause, headers={"x-should-retry": "false"})


async def _receive(request: web.Request) -> tuple[_Chat, TypedQuestion]:
    """A large body is left unread until its turn, and parsed where its copies cannot pile up."""
    limits, caller = request.app[SERVICES].limits, request[CALLER]
    large = _SMALL_BODY_BYTES < (request.content_length or MAX_BODY_BYTES) <= MAX_BODY_BYTES
    async with limits.large_bodies.place(caller.wearer) if large else nullcontext():
        body = await read_body(request, MAX_BODY_BYTES)
        thread = PHOTO_THREAD if len(body) > _SMALL_BODY_BYTES else None
        chat, typed, photo = await asyncio.get_running_loop().run_in_executor(thread, _read, body)
        del body
        limits.admit_question(caller)
        return chat, typed if photo is None else replace(typed, photo=await _decoded(photo))


def _read(body: bytes) -> tuple[_Chat, TypedQuestion, bytes | None]:
    """The request without its messages, which may hold many photos; its question; and its photo."""
    try:
        chat = _Chat.model_validate_json(body)
        if sum(len(each.text) for each in chat.messages) > wire.MAX_MESSAGE_BYTES:
            raise SaccadeError(f"the messages have over {wire.MAX_MESSAGE_BYTES:,} characters")
        said = [each for each in chat.messages if each.role in ("user", "assistant")]
        if not said or said[-1].role != "user":
            raise SaccadeError("the last message must be the user's question")
        history = [
            (asked.text, told.text)
            for asked, told in itertools.pairwise(said)
            if (asked.role, told.role) == ("user", "assistant")
        ]
        question, photo = check_question(said[-1].text), _photo(said[-1])
        chat.messages.clear()
        return chat, TypedQuestion(question, history=history[-HISTORY_TURNS:]), photo
    except ValidationError as fault:
        raise web.HTTPBadRequest(text=describe(fault)) from fault
    except SaccadeError as fault:
        raise web.HTTPBadRequest(text=str(fault)) from fault


def _photo(message: _Message) -> bytes | None:
    """The message's picture, if it has one. It must be inline: the bridge fetches no address."""
    others = [part for part in message.parts if part.type != "text"]
    if not others:
        return None
    if len(others) > 1 or not (address := others[0].image_url):
        raise SaccadeError("a question may have text and one image_url, and nothing else")
    kind, _, data = address.url.partition(",")
    if not (kind.startswith("data:") and kind.endswith(";base64")):
        raise SaccadeError("image_url must be a data: address in base64")
    try:
        return base64.b64decode(data)
    except ValueError as fault:
        raise SaccadeError("image_url is not valid base64") from fault


async def _decoded(photo: bytes) -> AttachedPhoto:
    try:
        async with asyncio.timeout(PHOTO_DEADLINE_S):
            return await asyncio.wrap_future(PHOTO_THREAD.submit(as_seen, photo))
    except SaccadeError as fault:
        raise web.HTTPBadRequest(text=str(fault)) from fault
    except TimeoutError as fault:
        raise web.HTTPServiceUnavailable(text="too many photos are waiting") from fault
