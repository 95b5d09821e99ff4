"""The arms of an experiment. The commands' output and stored results call each one a setting."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, cast, get_args

from cloud_bridge.seeds import seed_bank
from cloud_bridge.settings import AnswerSettings, BridgeSettings
from saccade.errors import SaccadeError
from saccade.gate import GateSettings
from saccade.settings import override
from saccade.skills.bank import Bank
from workbench.experiment.frames import FramePolicy

Learning = Literal["plain", "seeds", "memory", "cat", "guide"]


@dataclass(frozen=True)
class Arm:
    """One of the configurations that are compared: a choice of frames, and a way of learning."""

    frames: FramePolicy
    learning: Learning

    def __str__(self) -> str:
        return f"{self.frames} {self.learning}"

    @property
    def file_name(self) -> str:
        return f"{self.frames}-{self.learning}"

    @property
    def remembers(self) -> bool:
        return self.learning not in ("plain", "seeds")

    @property
    def evolves(self) -> bool:
        return self.learning in ("cat", "guide")

    def answer_settings(self, settings: AnswerSettings) -> AnswerSettings:
        return override(settings, instruct_small_model=None if self.learning == "plain" else True)

    def first_bank(self, seeds: Bank) -> Bank:
        return Bank([]) if self.learning == "plain" else seeds


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """The arms that a run compares, and the settings and seed skills that they all start from."""

    arms: Sequence[Arm]
    bridge: BridgeSettings
    gate: GateSettings = field(default_factory=GateSettings)
    seeds: Bank = field(default_factory=seed_bank)

    @property
    def policies(self) -> list[FramePolicy]:
        return [*dict.fromkeys(arm.frames for arm in self.arms)]


def parse_arms(frames: Sequence[str], learning: Sequence[str], default: Learning) -> list[Arm]:
    """Return an arm for each combination of the values of `--frames` and `--learning`."""
    ways = _split(learning) or [default]
    if unknown := [way for way in ways if way not in get_args(Learning)]:
        raise SaccadeError(f"{unknown[0]} is no way to learn: use {', '.join(get_args(Learning))}")
    policies = map(FramePolicy.parse, _split(frames) or ["gate"])
    return [*dict.fromkeys(Arm(p, cast(Learning, way)) for p in policies for way in ways)]


def _split(typed: Sequence[str]) -> list[str]:
    return [part for each in typed for part in map(str.strip, each.lower().split(",")) if part]
