"""The records of a run of view evolution, as they are written to history.json."""

from typing import Any, Literal

from pydantic import BaseModel

from cloud_bridge.learning.statistics import Comparison
from cloud_bridge.learning.views.acceptance import Acceptance
from cloud_bridge.learning.views.rules import EvolutionRules


class Submission(BaseModel):
    """One proposal of a round and its fate. It holds only what differs from the incumbent."""

    kind: Literal["proposal", "projection"] = "proposal"
    rationale: str = ""
    settings: dict[str, Any] = {}
    reader: str | None = None
    outcome: Literal["refused", "rejected", "accepted"] = "refused"
    reason: str = ""
    verdict: Acceptance | None = None


class Screening(BaseModel):
    """The gain of one built-in mutation on the train batch."""

    strategy: str
    questions: int
    gain: float


class Round(BaseModel):
    """The record of one round: its score on the train batch, and what was proposed."""

    number: int
    train_score: float
    screened: list[Screening] = []
    submissions: list[Submission] = []
    ended: str = ""


class HeldOutResult(BaseModel):
    """One skill's means over the test split. `view_share` is its bytes over the originals'."""

    questions: int
    score: float
    pictures: float
    input_tokens: float | None
    view_bytes: float
    view_share: float
    against_start: Comparison


class RunHistory(BaseModel):
    """The record of a whole run. `test_uses` counts the results that its test split has scored."""

    format: Literal[1] = 1
    skill: str
    model: str
    proposer: str
    rules: EvolutionRules
    questions: dict[str, int]
    sources: dict[str, int]
    rounds: list[Round] = []
    changed: bool = False
    test: dict[str, HeldOutResult] = {}
    test_uses: int = 0
    calls: int = 0
    dollars: float | None = None
