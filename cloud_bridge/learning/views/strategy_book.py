"""The strategy book, which is the proposer's memory across rounds."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from cloud_bridge.learning.views.acceptance import Acceptance

MAX_STRATEGIES = 40
_REJECTIONS = 2  # one may be noise, or a poor try at a sound idea


class Strategy(BaseModel):
    """A way of failing, a change that might mend it, and how that went.

    It stays `untried` until the evidence settles it, though it may have had `attempts`.
    """

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)
    id: str
    failure_mode: str = Field(min_length=1, max_length=500)
    mechanism: str = Field(min_length=1, max_length=500)
    prevalence: float = 0
    text_coupling: str = Field(default="", max_length=500)
    status: Literal["untried", "helped", "hurt", "blocked"] = "untried"
    attempts: int = 0


class StrategyBook:
    """The strategies of one run, from which the next proposal's aim is chosen."""

    def __init__(self) -> None:
        self.strategies: dict[str, Strategy] = {}

    def add(self, strategy: Strategy) -> None:
        known = {each.mechanism.casefold() for each in self.strategies.values()}
        if len(known) < MAX_STRATEGIES and strategy.mechanism.casefold() not in known:
            self.strategies[strategy.id] = strategy

    def aim(self) -> Strategy | None:
        untried = (each for each in self.strategies.values() if each.status == "untried")
        return min(untried, key=lambda each: (each.attempts, -each.prevalence), default=None)

    def record(self, id: str | None, verdict: Acceptance | None) -> None:
        """Note an attempt. With no result, no proposal for it got as far as the acceptance test."""
        if (strategy := self.strategies.get(id or "")) is None:
            return
        strategy.attempts += 1
        if verdict is None:
            strategy.status = "blocked"
        elif verdict.accepted:
            strategy.status = "helped"
        elif verdict.task.interval[1] < 0 or (
            strategy.attempts >= _REJECTIONS and verdict.task.gain <= 0
        ):
            strategy.status = "hurt"
