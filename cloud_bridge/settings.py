"""The bridge's settings file. Every key has a default, so the file itself is optional."""

from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import Field, model_validator

from saccade.settings import AnySpelling, Section, SettingsPath, TimeZone, Url, load_settings

FILE_NAME = "bridge.toml"
MAX_KEYFRAMES = 8

Mode = Literal["guide", "cat"]


class ServerSettings(Section):
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8765, ge=0, le=65535)
    certificate: SettingsPath | None = None
    private_key: SettingsPath | None = None
    public_url: Url | None = None
    questions_per_minute: int = Field(default=30, ge=1)
    requests_per_minute: int = Field(default=3000, ge=1)

    @model_validator(mode="after")
    def _key_has_a_certificate(self) -> Self:
        if self.private_key and not self.certificate:
            raise ValueError("private_key needs a certificate")
        return self

    def address(self, port: int) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.certificate else 'http'}://{host}:{port}"


class ServiceSettings(Section):
    """No name means the default; see `cloud_bridge.models.choice`."""

    name: str | None = Field(default=None, min_length=1)
    base_url: Url | None = None
    timeout_s: float = Field(default=60, gt=0, le=600)
    parallel: bool = False

    @model_validator(mode="after")
    def _server_has_a_model(self) -> Self:
        if self.base_url and not self.name:
            raise ValueError(f"name the model that {urlsplit(self.base_url).hostname} serves")
        return self


class AnswerSettings(Section):
    keyframes: int = Field(default=MAX_KEYFRAMES, ge=0, le=MAX_KEYFRAMES)
    coarse_previews: bool = True
    instruct_small_model: bool = False
    hot_skills: int = Field(default=3, ge=0, le=20)
    skill_tokens: int = Field(default=1200, ge=0, le=100_000)
    catalogue_tokens: int = Field(default=300, ge=0, le=100_000)
    memories: int = Field(default=3, ge=0, le=20)
    fact_tokens: int = Field(default=400, ge=0, le=100_000)
    steps: int = Field(default=3, ge=1, le=24)
    device_wait_s: float = Field(default=10, gt=0, le=60)
    max_words: int = Field(default=80, ge=5, le=500)
    time_zone: TimeZone | None = None

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.time_zone) if self.time_zone else None


class QuestionSettings(Section):
    daily_dollars: float | None = Field(default=None, ge=0)


class Cap(Section):
    """For each wearer in 24 hours. The calls also cap a model whose price is not known."""

    daily_dollars: float = Field(default=0.5, ge=0)
    daily_calls: int = Field(default=300, ge=0, le=1_000_000)


class IndexSettings(Cap):
    method: Annotated[Literal["auto", "embeddings", "captions", "none"], AnySpelling] = "auto"
    daily_dollars: float = Field(default=0.25, ge=0)


class EvolverSettings(Cap):
    enabled: bool = True
    model: ServiceSettings = ServiceSettings()
    mode: Annotated[Mode, AnySpelling] = "guide"
    failures: int = Field(default=15, ge=1, le=500)
    nightly: bool = True
    nightly_hour: int = Field(default=3, ge=0, le=23)
    replays: int = Field(default=12, ge=10, le=200)
    approve_untested: bool = False
    needs_approval: bool = False
    prune_every: int = Field(default=100, ge=0)


class AgentSettings(Cap):
    enabled: bool = True
    steps: int = Field(default=12, ge=2, le=100)
    request_dollars: float = Field(default=0.1, gt=0)


class StorageSettings(Section):
    days: float = Field(default=30, gt=0, le=36_500)
    keyframes_mb: float = Field(default=2000, gt=0)
    answers: int = Field(default=100_000, ge=100)
    judged: int = Field(default=1000, ge=100, le=100_000)
    memories: int = Field(default=20_000, ge=100, le=100_000)


class BridgeSettings(Section):
    server: ServerSettings = ServerSettings()
    model: ServiceSettings = ServiceSettings()
    transcriber: ServiceSettings = ServiceSettings()
    answers: AnswerSettings = AnswerSettings()
    questions: QuestionSettings = QuestionSettings()
    evolver: EvolverSettings = EvolverSettings()
    index: IndexSettings = IndexSettings()
    agent: AgentSettings = AgentSettings()
    storage: StorageSettings = StorageSettings()


def default_data_folder() -> Path:
    return user_data_path("saccade") / "bridge"


def find_settings(data: Path, given: Path | None) -> BridgeSettings:
    """Read the file that was named, or else the one in the data folder if there is one."""
    if given is None and not (data / FILE_NAME).exists():
        return BridgeSettings()
    return load_settings(BridgeSettings, given or data / FILE_NAME)
