"""A scripted server for OpenAI's, Gemini's and Anthropic's protocols. It shows mechanics only."""

import asyncio
import base64
import itertools
import json
import threading
from contextlib import suppress

import cv2
import numpy as np
from aiohttp import web


def events(chunks):
    text = "".join(
        (f"event: {chunk['type']}\n" if "type" in chunk else "") + f"data: {json.dumps(chunk)}\n\n"
        for chunk in chunks
    )
    return web.Response(text=text, content_type="text/event-stream")


def chat(pieces, finish="stop", usage="last", model="scripted"):
    head = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": model}
    totals = {"usage": {"prompt_tokens": 900, "completion_tokens": 12, "total_tokens": 912}}
    choices = [{"index": 0, "delta": {"content": piece}} for piece in pieces]
    choices.append({"index": 0, "delta": {}, "finish_reason": finish})
    chunks = [head | {"choices": [c]} | (totals if usage == "every" else {}) for c in choices]
    return events(chunks + [head | {"choices": []} | totals] * (usage == "last"))


def responses(model, text="", call=None):
    """A reply in OpenAI's Responses protocol. A `call` is a tool's name and its arguments."""
    head = {"id": "resp_1", "object": "response", "created_at": 1, "model": model, "output": []}
    usage = {"input_tokens": 900, "output_tokens": 12, "total_tokens": 912}
    if call:
        item = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": call[0]}
        item["arguments"] = json.dumps(call[1])
        part = {"type": "response.output_item.added", "item": item}
    else:
        part = {"type": "response.output_text.delta", "item_id": "msg_1", "delta": text}
    done = head | {"status": "completed", "usage": usage}
    return events(
        [
            {"type": "response.created", "response": head | {"status": "in_progress"}},
            part | {"output_index": 0, "content_index": 0},
            {"type": "response.completed", "response": done},
        ]
    )


def lost(pieces):
    """A reply whose connection is cut after these pieces."""

    async def send(request):
        head = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
        chunks = [head | {"choices": [{"index": 0, "delta": {"content": p}}]} for p in pieces]
        reply = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await reply.prepare(request)
        await reply.write(events(chunks).body)
        request.transport.close()
        return reply

    return send


def endless(piece):
    """A reply that goes on until its connection is closed. `piece` makes each from its number."""

    async def send(request):
        head = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
        reply = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await reply.prepare(request)
        with suppress(ConnectionError):
            for number in itertools.count():
                choice = {"index": 0, "delta": {"content": piece(number)}}
                await reply.write(events([head | {"choices": [choice]}]).body)
                await asyncio.sleep(0.005)
        send.closed = True
        return reply

    send.closed = False
    return send


def refusal(status, message, headers=None, **more):
    body = {"error": {"message": message, **more}}
    return web.json_response(body, status=status, headers=headers)


def pictures_in(body):
    urls = [p["image_url"]["url"] for p in body["messages"][-1]["content"] if "image_url" in p]
    data = [np.frombuffer(base64.b64decode(url.split(",")[1]), np.uint8) for url in urls]
    return [cv2.imdecode(each, cv2.IMREAD_COLOR) for each in data]


def texts_in(body):
    return [part["text"] for part in body["messages"][-1]["content"] if "text" in part]


class ModelServer:
    """Runs on its own thread, so that commands and coroutines can both call it."""

    def __init__(self):
        self.requests, self.headers, self.paths = [], [], []
        self.script = lambda body: chat(["It is a ", "cat. It is ", "asleep."], model=body["model"])
        self.transcript = "What am I looking at?"
        self.delay_s = 0
        self.forms = []  # the fields of each request for a transcript
        self.gemini_parts = []  # each is a reply, before the usual ones
        self.responses_script = lambda body: responses(body["model"], "It is a cat.")
        self._loop = asyncio.new_event_loop()
        app = web.Application(client_max_size=50_000_000)
        app.router.add_post("/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._call(self._runner.setup())
        self._call(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.root = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.root}/v1"

    def _call(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(10)

    def close(self):
        self._call(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _handle(self, request):
        self.paths.append(request.path)
        self.headers.append(request.headers)
        if request.path.endswith("/audio/transcriptions"):
            if not request.path.startswith("/v1/"):
                raise web.HTTPNotFound
            self.forms.append(form := await request.post())
            assert form["file"].file.read(4) == b"RIFF"
            words = self.transcript.pop(0) if isinstance(self.transcript, list) else self.transcript
            return web.json_response({"text": words}) if words is not None else refusal(400, "No.")
        body = await request.json()
        if request.path.endswith(":generateContent"):
            self.forms.append(body)
            return web.json_response(self._gemini({"text": self.transcript}))
        self.requests.append(body)
        await asyncio.sleep(self.delay_s)
        if request.path.endswith(":streamGenerateContent"):
            usual = [{"text": "It is "}, {"text": "a cat."}]
            parts = [self.gemini_parts.pop(0)] if self.gemini_parts else usual
            return events(map(self._gemini, parts))
        if request.path.endswith("/responses"):
            return self.responses_script(body)
        if request.path.endswith("/messages"):
            return events(self._anthropic(body["model"]))
        reply = self.script(body)
        return await reply(request) if callable(reply) else reply

    def _gemini(self, part):
        content = {"role": "model", "parts": [part]}
        return {
            "candidates": [{"content": content, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 900, "candidatesTokenCount": 12},
        }

    def _anthropic(self, model):
        message = {"id": "1", "type": "message", "role": "assistant", "model": model, "content": []}
        usage = {"input_tokens": 900, "output_tokens": 1}
        delta = {"type": "text_delta", "text": "It is a cat."}
        return [
            {"type": "message_start", "message": message | {"usage": usage}},
            {
                "type": "content_block_start",
                "index": 0,
                "content_block": {"type": "text", "text": ""},
            },
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {
                "type": "message_delta",
                "delta": {"stop_reason": "end_turn"},
                "usage": {"output_tokens": 12},
            },
            {"type": "message_stop"},
        ]
