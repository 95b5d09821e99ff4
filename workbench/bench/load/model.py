"""A stand-in for a hosted model and transcriber: OpenAI's protocol, fixed words and delays."""

import asyncio
import itertools
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web

TRANSCRIPTION_S, FIRST_TOKEN_S, TOKEN_S = 0.3, 0.6, 0.02
QUESTIONS = (
    "What am I looking at?",
    "Where did I leave my keys?",
    "What does this label say?",
    "What just happened?",
)
CAPTIONS = [f"a desk with {count} cups, a lamp and some keys" for count in range(1, 17)]

_FIRST_SENTENCE = ["No", " model", " has", " looked", " at", " these", " pictures", ".", " This"]
_ANSWER = [*_FIRST_SENTENCE, " is", " only", " a", " test", " of", " the", " bridge", "."]
_SHEET = [f"{number}: {caption}\n" for number, caption in enumerate(CAPTIONS, 1)]

MODELS_SHARE_S = TRANSCRIPTION_S + FIRST_TOKEN_S + (len(_FIRST_SENTENCE) - 1) * TOKEN_S
"""The stand-in's part of the wait for a first sentence. The rest counts against the bridge."""


@asynccontextmanager
async def standing_in() -> AsyncIterator[str]:
    """Serve the stand-in on loopback, and yield its base URL."""
    questions = itertools.cycle(QUESTIONS)

    async def transcribe(request: web.Request) -> web.Response:
        await asyncio.gather(request.read(), asyncio.sleep(TRANSCRIPTION_S))
        return web.json_response({"text": next(questions)})

    app = web.Application(client_max_size=50_000_000)
    app.router.add_post("/audio/transcriptions", transcribe)
    app.router.add_post("/chat/completions", _complete)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


async def _complete(request: web.Request) -> web.StreamResponse:
    first, reply = time.monotonic() + FIRST_TOKEN_S, web.StreamResponse()
    reply.content_type = "text/event-stream"
    head = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "stand-in"}
    with suppress(ConnectionError):
        tokens = _SHEET if b"Describe tiles" in await request.read() else _ANSWER
        await reply.prepare(request)
        for number, token in enumerate([*tokens, ""]):
            await asyncio.sleep(first + number * TOKEN_S - time.monotonic())
            choice = {"delta": {"content": token}, "finish_reason": None if token else "stop"}
            chunk = head | {"choices": [{"index": 0, **choice}]}
            await reply.write(f"data: {json.dumps(chunk)}\n\n".encode())
    return reply
