"""The client of Home Assistant's conversation API, over its WebSocket."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import aiohttp
from pydantic import AliasPath, BaseModel, Field, TypeAdapter

from cloud_bridge.settings import HomeAssistantSettings
from saccade.errors import SaccadeError, one_line

NAME = "Home Assistant"
_MAX_MESSAGE_BYTES = 32_000_000  # the states of some tens of thousands of entities
_LANGUAGE = "en"


class Entity(BaseModel):
    """One thing in the home. Its id begins with its domain, as `lock.front_door` does."""

    entity_id: str
    name: str | None = Field(None, validation_alias=AliasPath("attributes", "friendly_name"))
    device_class: Any = Field(None, validation_alias=AliasPath("attributes", "device_class"))

    @property
    def domain(self) -> str:
        return self.entity_id.partition(".")[0]


class DryRun(BaseModel):
    """What a sentence would do. One that is no exact `match` may still be guessed at and obeyed.

    Its `source` is "builtin" unless it is a sentence of the owner's own, which may do anything.
    """

    match: bool = False
    source: str = "builtin"
    intent: str = Field("", validation_alias=AliasPath("intent", "name"))
    targets: dict[str, Any] = {}


class _Target(BaseModel):
    """An entity or an area in a reply."""

    name: str | None = None
    type: str = ""


class HomeReply(BaseModel):
    """Home Assistant's reply: its `speech`, and what it has acted on, or has `failed` to."""

    response_type: str
    speech: str = Field("", validation_alias=AliasPath("speech", "plain", "speech"))
    success: list[_Target] = Field([], validation_alias=AliasPath("data", "success"))
    failed: list[_Target] = Field([], validation_alias=AliasPath("data", "failed"))


class HomeFault(SaccadeError):
    """A failure to talk to Home Assistant."""


@dataclass
class HomeSession:
    """An open socket that has been signed in."""

    socket: aiohttp.ClientWebSocketResponse
    version: str
    _ids: "itertools.count[int]" = field(default_factory=lambda: itertools.count(1))

    async def dry_run(self, sentences: list[str]) -> list[DryRun]:
        asked = {"sentences": sentences, "language": _LANGUAGE}
        result = await self._ask("conversation/agent/homeassistant/debug", asked)
        return [DryRun.model_validate(each or {}) for each in result["results"]]

    async def entities(self) -> list[Entity]:
        states = await self._ask("get_states", {})
        return await asyncio.to_thread(TypeAdapter(list[Entity]).validate_python, states)

    async def process(self, sentence: str) -> HomeReply:
        """With no agent named, its built-in one answers, which is the one that `dry_run` asks."""
        result = await self._ask("conversation/process", {"text": sentence, "language": _LANGUAGE})
        return HomeReply.model_validate(result["response"])

    async def _ask(self, kind: str, fields: dict[str, Any]) -> Any:
        await self.socket.send_json({"id": next(self._ids), "type": kind, **fields})
        reply = await self.socket.receive_json()
        if not reply["success"]:
            cause = one_line(str(reply["error"]["message"]))[:200]
            raise HomeFault(f"{NAME} refused {kind}: {cause}", f"{NAME} refused me.")
        return reply["result"]


@asynccontextmanager
async def home_session(settings: HomeAssistantSettings) -> AsyncIterator[HomeSession]:
    """Sign in, within one deadline for the whole block. Whatever goes wrong is a HomeFault."""
    url, silent = settings.url, f"I can't reach {NAME}."
    try:
        async with (
            asyncio.timeout(settings.timeout_s),
            aiohttp.ClientSession() as http,
            http.ws_connect(
                f"{url}/api/websocket",
                max_msg_size=_MAX_MESSAGE_BYTES,
                timeout=aiohttp.ClientWSTimeout(ws_close=1),
            ) as socket,
        ):
            version = str((await socket.receive_json())["ha_version"])  # before the token goes
            await socket.send_json({"type": "auth", "access_token": settings.token})
            if (await socket.receive_json())["type"] != "auth_ok":
                raise HomeFault(f"{NAME} at {url} refused the token", f"{NAME} refused my token.")
            yield HomeSession(socket, version)
    except TimeoutError as error:
        raise HomeFault(f"{NAME} at {url} did not answer in time", silent) from error
    except (aiohttp.WSServerHandshakeError, ValueError, TypeError, LookupError) as error:
        raise HomeFault(f"what answers at {url} is not {NAME}, or it broke off", silent) from error
    except (aiohttp.ClientError, OSError) as error:
        raise HomeFault(f"cannot reach {NAME} at {url}: {error}", silent) from error
