"""What a run did, as it is written to history.json."""

from typing import Any, Literal

from pydantic import BaseModel

from cloud_bridge.learning.statistics import Comparison
from cloud_bridge.learning.views.acceptance import AcceptanceResult
from cloud_bridge.learning.views.rules import EvolutionRules


class Submission(BaseModel):
    """`settings` are those that differ from the incumbent's, and so is a `reader`."""

    kind: Literal["proposal", "projection"] = "proposal"
    rationale: str = ""
    settings: dict[str, Any] = {}
    reader: str | None = None
    outcome: Literal["refused", "rejected", "accepted"] = "refused"
    reason: str = ""
    verdict: AcceptanceResult | None = None


class Screening(BaseModel):
    """One of the search's tries on the train batch."""

    strategy: str
    questions: int
    gain: float


class Round(BaseModel):
    number: int
    train_score: float
    screened: list[Screening] = []
    submissions: list[Submission] = []
    ended: str = ""


class HeldOutResult(BaseModel):
    """Means over the test split. `view_share` is the views' bytes over the originals'."""

    questions: int
    score: float
    pictures: float
    input_tokens: float | None
    view_bytes: float
    view_share: float
    against_start: Comparison


class RunHistory(BaseModel):
    """`test_uses` counts the different results that this folder's test split has scored."""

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
