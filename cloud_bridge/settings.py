"""The bridge's settings file. Every key has a default, so the file itself is optional."""

import re
import shlex
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, field_validator, model_validator

from saccade.settings import (
    AnySpelling,
    Section,
    SettingsPath,
    TimeZone,
    Url,
    load_settings,
    setting,
    spelling,
)

FILE_NAME = "bridge.toml"
MAX_KEYFRAMES = 8
MAX_MCP_SERVERS = 32

Mode = Literal["guide", "cat"]


class ServerSettings(Section):
    """The settings of the bridge's address, TLS and rate limits."""

    host: str = setting("127.0.0.1", "The address to listen on", min_length=1)
    port: int = setting(8765, "The port to listen on", ge=0, le=65535)
    certificate: SettingsPath | None = setting(None, "A PEM file, which turns on TLS")
    private_key: SettingsPath | None = setting(None, "Its key, if in another file")
    public_url: Url | None = setting(None, "The address that devices and owners are given")
    questions_per_minute: int = setting(30, "For each token or owner", ge=1)
    requests_per_minute: int = setting(3000, "For each token or owner", ge=1)

    @model_validator(mode="after")
    def _key_has_a_certificate(self) -> Self:
        if self.private_key and not self.certificate:
            raise ValueError("private_key needs a certificate")
        return self

    def address(self, port: int) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.certificate else 'http'}://{host}:{port}"


class ServiceSettings(Section):
    """The name and server of one model. With no name, `models/choice.py` picks one."""

    name: str | None = setting(None, "The model's name", min_length=1)
    base_url: Url | None = setting(None, "An OpenAI-compatible server that has it")
    timeout_s: float = setting(60, "The longest wait for the model", gt=0, le=600)
    parallel: bool = setting(False, "That server can take background work beside questions")
    temperature: float | None = setting(None, "Unset, the server's own", ge=0, le=2)
    reply_tokens: int | None = setting(
        None, "Where a reply is cut; unset, 4,096, or 1,024 at a base URL", ge=1, le=1_000_000
    )
    input_price: float | None = setting(
        None, "Dollars for a million tokens that a model reads; unset, the published price", ge=0
    )
    output_price: float | None = setting(None, "The same for those that it writes", ge=0)

    @model_validator(mode="after")
    def _has_both_prices_or_neither(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("set both input_price and output_price, or neither")
        return self

    @model_validator(mode="after")
    def _server_has_a_model(self) -> Self:
        if self.base_url and not self.name:
            raise ValueError(f"name the model that {urlsplit(self.base_url).hostname} serves")
        return self


class AnswerSettings(Section):
    """The settings of what goes into a prompt, and of an answer's length."""

    keyframes: int = setting(
        MAX_KEYFRAMES, "The most that go with the fresh photo", ge=0, le=MAX_KEYFRAMES
    )
    coarse_previews: bool = setting(
        True, "Gemini 3 and later read a preview for 280 tokens, not 1,120"
    )
    instruct_small_model: bool = setting(False, "Give the embedded model instructions and skills")
    hot_skills: int = setting(3, "Skills that go into the prompt in full", ge=0, le=20)
    skill_tokens: int = setting(1200, "For those and the catalogue together", ge=0, le=100_000)
    catalogue_tokens: int = setting(
        300, "For the names and descriptions of other skills", ge=0, le=100_000
    )
    memories: int = setting(3, "Earlier answers that a question may bring", ge=0, le=20)
    fact_tokens: int = setting(400, "For what the wearer has told it to remember", ge=0, le=100_000)
    steps: int = setting(3, "Model calls for one question", ge=1, le=24)
    device_wait_s: float = setting(10, "The wait for a view from the glasses", gt=0, le=60)
    max_words: int = setting(80, "Where an answer is cut", ge=5, le=500)
    time_zone: TimeZone | None = setting(None, "For glasses that name none; else this machine's")

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.time_zone) if self.time_zone else None


class PerceptionSettings(Section):
    """The settings of the specialists that read text and barcodes, and find things."""

    enabled: bool = setting(True, "Off, the model answers everything, and nothing checks it")
    open_food_facts: bool = setting(False, "Send a product's barcode there to learn its name")
    open_food_facts_url: Url = setting("https://world.openfoodfacts.org", "Its address")


class QuestionSettings(Section):
    """The settings of what a wearer's questions may cost."""

    lean: bool = setting(True, "First ask with few skills, a reduced photo and no tools")
    daily_dollars: float | None = setting(None, "For each wearer in 24 hours", ge=0)


class Cap(Section):
    """A job's daily cap on dollars and calls, for each wearer."""

    daily_dollars: float = setting(0.5, "For each wearer in 24 hours", ge=0)
    daily_calls: int = setting(300, "The same, in calls to the model", ge=0, le=1_000_000)


class IndexSettings(Cap):
    """The settings of the keyframe index, and its cap."""

    method: Annotated[Literal["auto", "embeddings", "captions", "none"], AnySpelling] = setting(
        "auto", "How keyframes are described"
    )
    daily_dollars: float = setting(0.25, "For each wearer in 24 hours", ge=0)


class EvolverSettings(Cap):
    """The settings of the skill evolver, and its cap."""

    enabled: bool = setting(True, "Write skills from the wearer's corrections")
    model: ServiceSettings = setting(ServiceSettings(), "Unset, the answering model writes them")
    mode: Annotated[Mode, AnySpelling] = setting("guide", "How memories are put to the writer")
    failures: int = setting(15, "New failures that start a round", ge=1, le=500)
    nightly: bool = setting(True, "Also run at night for a wearer who has fewer")
    nightly_hour: int = setting(3, "By the bridge's clock", ge=0, le=23)
    replays: int = setting(12, "Judged questions that a new skill is tried on", ge=10, le=200)
    approve_untested: bool = setting(False, "Bank a skill even with too few questions to try it on")
    needs_approval: bool = setting(False, "No new skill is used until the owner approves it")
    prune_every: int = setting(100, "Questions between prunings; 0 turns it off", ge=0)


class AgentSettings(Cap):
    """The settings of the workspace agent, and its cap."""

    enabled: bool = setting(True, "Take requests about the wearer's files")
    steps: int = setting(12, "Model calls for one request", ge=2, le=100)
    request_dollars: float = setting(0.1, "The cost past which a request makes no more calls", gt=0)


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


_Names = Annotated[list[Annotated[str, Field(min_length=1)]], BeforeValidator(_listed)]
_WEARERS = "Who may use it; unset, the bridge's wearer if it has only one"


class McpServerSettings(Section):
    """The settings of one MCP server, whose tools join the agent."""

    name: str = setting(..., "What the glasses call it")
    command: list[str] = setting([], "The program that runs it, and its arguments")
    env: dict[str, str] = setting(
        {}, "Variables for that program, which gets none of the bridge's keys"
    )
    url: str | None = setting(None, "Its address, in place of a command")
    token: str | None = setting(None, "A bearer token for that address")
    wearers: _Names = setting([], _WEARERS)
    read_only: bool | _Names = setting(False, "The tools that change nothing, or true for all")
    timeout_s: float = setting(20, "The longest wait for a tool", gt=0, le=90)

    @field_validator("command", mode="before")
    @classmethod
    def _split(cls, command: Any) -> Any:
        return shlex.split(command) if isinstance(command, str) else command

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        """Its name begins those of its tools, and its url may have a query or end in a slash."""
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9 _-]{0,23}", self.name):
            raise ValueError("a name has up to 24 of the letters A to Z, digits and hyphens")
        if self.url and not re.fullmatch(r"https?://[^\s/]+\S*", self.url):
            raise ValueError(f"the url of {self.name} must be like https://example.org/mcp")
        if self.token and not re.fullmatch(r"[!-~]+", self.token):
            raise ValueError(f"the token of {self.name} has a space or a letter that is not ASCII")
        if bool(self.command) == bool(self.url):
            raise ValueError(f"give {self.name} either a command or a url")
        if (self.token and self.command) or (self.env and self.url):
            raise ValueError(f"for {self.name}, a token goes with a url, and env with a command")
        return self


class HomeAssistantSettings(Section):
    """The settings of the Home Assistant that gets requests to the home."""

    url: Url | None = setting(None, "Its address")
    token: str | None = setting(None, "A long-lived access token", min_length=1)
    wearers: _Names = setting([], _WEARERS)
    timeout_s: float = setting(15, "The longest wait for it", gt=0, le=90)

    @model_validator(mode="after")
    def _has_both_or_neither(self) -> Self:
        if bool(self.url) != bool(self.token):
            raise ValueError("set both url and token, or neither")
        return self


class StorageSettings(Section):
    """The limits on how long and how much the bridge keeps for each wearer."""

    days: float = setting(30, "How long keyframes and answers are kept", gt=0, le=36_500)
    keyframes_mb: float = setting(2000, "For each wearer; the oldest go first", gt=0)
    answers: int = setting(100_000, "Turns kept for each wearer", ge=100)
    judged: int = setting(
        1000, "Judged questions kept with their pictures, for replays", ge=100, le=100_000
    )
    memories: int = setting(20_000, "For each wearer; facts are never dropped", ge=100, le=100_000)


class BridgeSettings(Section):
    """All of the bridge's settings, one section for each table of bridge.toml."""

    server: ServerSettings = ServerSettings()
    model: ServiceSettings = ServiceSettings()
    transcriber: ServiceSettings = ServiceSettings()
    answers: AnswerSettings = AnswerSettings()
    perception: PerceptionSettings = PerceptionSettings()
    questions: QuestionSettings = QuestionSettings()
    evolver: EvolverSettings = EvolverSettings()
    index: IndexSettings = IndexSettings()
    agent: AgentSettings = AgentSettings()
    mcp: list[McpServerSettings] = Field(default=[], max_length=MAX_MCP_SERVERS)
    home_assistant: HomeAssistantSettings = HomeAssistantSettings()
    storage: StorageSettings = StorageSettings()

    @field_validator("mcp", mode="before")
    @classmethod
    def _one_is_a_list(cls, servers: Any) -> Any:
        """`[mcp]` is easily typed for `[[mcp]]`."""
        return [servers] if isinstance(servers, dict) else servers

    @model_validator(mode="after")
    def _servers_can_be_told_apart(self) -> Self:
        if len({spelling(each.name) for each in self.mcp}) < len(self.mcp):
            raise ValueError("two MCP servers have the same name")
        return self


def default_data_folder() -> Path:
    return user_data_path("saccade") / "bridge"


def find_settings(data: Path, given: Path | None) -> BridgeSettings:
    """Read the file that was named, or else the one in the data folder if there is one."""
    if given is None and not (data / FILE_NAME).exists():
        return BridgeSettings()
    return load_settings(BridgeSettings, given or data / FILE_NAME)
