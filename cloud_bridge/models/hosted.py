"""A vision model behind an API, and the ways in which such servers differ."""

import asyncio
import logging
import re
from asyncio import sleep
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic_ai import messages
from pydantic_ai.direct import model_request_stream
from pydantic_ai.exceptions import ModelAPIError
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from cloud_bridge.core.prompt import Prompt, Usage
from cloud_bridge.models import errors
from cloud_bridge.models.base import ModelError, ModelUnavailable
from cloud_bridge.models.messages import count_pictures, to_messages
from cloud_bridge.models.providers import Endpoint
from cloud_bridge.models.tool_calls import ChatContext, ModelResponse, NoTools, ToolCall

OUTPUT_TOKENS = 1024
THINKING_OUTPUT_TOKENS = 8192
MAX_REPLY_CHARS = 50_000
RETRIES = 2
ANNOUNCED_WAIT_S = 3
LONGEST_WAIT_S = 65  # a limit per minute passes; a daily one is not worth waiting for

log = logging.getLogger(__name__)


@dataclass
class _Call:
    """One reply, over all of its attempts."""

    write: Callable[[str], None]
    dialogue: ChatContext
    written: int = 0
    retries: int = 0
    renamed: bool = False
    responses: list[messages.ModelResponse] = field(default_factory=list)


class HostedModel:
    """What it learns of a server, its limit's name and its cap on pictures, it remembers."""

    small = False

    def __init__(self, endpoint: Endpoint, timeout_s: float, parallel: bool = False) -> None:
        self.name = endpoint.name
        self.max_pictures = 64
        self.own = endpoint.base_url is not None and not parallel
        self._grades = endpoint.provider == "google" and grades_pictures(endpoint.name)
        self._endpoint = endpoint
        self._timeout_s = timeout_s
        self._old_limit_name = False
        self._output_tokens = OUTPUT_TOKENS
        self._models: dict[bool, Model] = {}

    async def load(self) -> None:
        await self._model()

    async def reply(
        self, prompt: Prompt, write: Callable[[str], None], notify: Callable[[str], None]
    ) -> Usage:
        return await self._respond(_Call(write, ChatContext(prompt, (), ())), notify)

    async def move(self, dialogue: ChatContext, notify: Callable[[str], None]) -> ModelResponse:
        call = _Call(lambda _: None, dialogue)
        usage, reply = await self._respond(call, notify), call.responses[-1]
        calls = [ToolCall(each.tool_name, each.args_as_json_str()) for each in reply.tool_calls]
        if not calls and reply.finish_reason not in (None, "stop"):
            cause = f"the reply of {self._endpoint} was cut off: {reply.finish_reason}"
            raise ModelError(cause, "The model broke off.")
        return ModelResponse(reply.text or "", calls, usage, reply)

    async def _respond(self, call: _Call, notify: Callable[[str], None]) -> Usage:
        while True:
            pictures = min(count_pictures(call.dialogue), self.max_pictures)
            limit, old_name = self._output_tokens, self._old_limit_name
            try:
                response = await self._stream(call, pictures)
            except ModelAPIError as error:
                if call.dialogue.tools and errors.refuses_tools(error):
                    raise NoTools(str(self._endpoint)) from error
                # A second try would speak the same words again.
                if call.written and not call.dialogue.tools:
                    raise errors.explain(error, self._endpoint) from error
                if errors.refuses_limit_name(error) and not call.renamed:
                    call.renamed, self._old_limit_name = True, not old_name
                elif self._grades and re.search("media.?resolution", str(error), re.IGNORECASE):
                    self._grades = False
                elif allowed := errors.pictures_allowed(error, pictures):
                    self.max_pictures = allowed
                    log.warning("%s takes fewer pictures: sending %d", self._endpoint, allowed)
                else:
                    await self._wait_to_retry(error, call, notify)
                continue
            call.responses.append(response)
            said = call.written or response.tool_calls
            if said or response.finish_reason != "length" or limit > OUTPUT_TOKENS:
                return _usage(pictures, call.responses)
            self._output_tokens = THINKING_OUTPUT_TOKENS  # its thinking ate the whole limit

    async def _wait_to_retry(
        self, error: ModelAPIError, call: _Call, notify: Callable[[str], None]
    ) -> None:
        call.retries += 1
        wait = errors.wait_asked(error) or 0.5 * call.retries
        if not errors.may_pass(error) or call.retries > RETRIES or wait > LONGEST_WAIT_S:
            raise errors.explain(error, self._endpoint) from error
        if wait >= ANNOUNCED_WAIT_S:
            notify(f"The model is busy. I'll try again in {wait:.0f} seconds.")
        await sleep(wait)

    async def _model(self) -> Model:
        old = self._old_limit_name
        if old not in self._models:
            self._models[old] = await asyncio.to_thread(self._endpoint.connect, old)
        return self._models[old]

    async def _stream(self, call: _Call, pictures: int) -> messages.ModelResponse:
        dialogue = call.dialogue
        tools = [
            ToolDefinition(name=t.name, description=t.description, parameters_json_schema=t.schema)
            for t in dialogue.tools
        ]
        settings = ModelSettings(
            max_tokens=max(self._output_tokens, dialogue.prompt.reply_tokens), max_retries=0
        )
        if not self._endpoint.base_url:
            settings["thinking"] = False  # the wearer is waiting
        model = await self._model()
        try:
            async with (
                asyncio.timeout(self._timeout_s),
                model_request_stream(
                    model,
                    to_messages(dialogue, pictures, self._grades),
                    model_settings=settings,
                    model_request_parameters=ModelRequestParameters(function_tools=tools),
                ) as stream,
            ):
                async for event in stream:
                    piece = _text(event)
                    call.written += len(piece.strip())
                    call.write(piece)
                    if call.written > MAX_REPLY_CHARS:
                        break
                return stream.get()
        except TimeoutError as error:
            message = f"{self._endpoint} did not answer within {self._timeout_s:g} s"
            raise ModelUnavailable(message, "The model is taking too long.") from error
        except ModelAPIError:
            raise
        except Exception as error:  # a reply of the wrong shape fails anywhere in the SDKs
            raise ModelError(f"cannot read the reply of {self._endpoint}: {error}") from error


def grades_pictures(name: str) -> bool:
    """From version 3, Gemini charges by a resolution that is set for each picture, not by size."""
    return bool(re.match(r"gemini-[3-9]", name))


def _text(event: messages.ModelResponseStreamEvent) -> str:
    match event:
        case messages.PartStartEvent(part=messages.TextPart(content=text)):
            return text
        case messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=text)):
            return text
    return ""


def _usage(pictures: int, responses: Sequence[messages.ModelResponse]) -> Usage:
    if not all(response.usage.input_tokens for response in responses):
        return Usage(pictures, None, None, None)
    dollars = None
    with suppress(LookupError):
        dollars = float(sum(response.cost().total_price for response in responses))
    return Usage(
        pictures,
        sum(response.usage.input_tokens for response in responses),
        sum(response.usage.output_tokens for response in responses),
        dollars,
    )
