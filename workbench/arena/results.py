"""A run's scored rounds on disk, so that it can be resumed."""

from pydantic import BaseModel

from saccade.database import Schema
from saccade.errors import SaccadeError
from workbench.arena.scenarios import Scenario
from workbench.experiment.arms import Arm
from workbench.experiment.store import RunStore

schema = Schema("arena")
schema.add(
    "m001_rounds",
    "CREATE TABLE conditions (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE rounds (
            seq INTEGER PRIMARY KEY, setting TEXT NOT NULL, scenario TEXT NOT NULL,
            digest TEXT NOT NULL, body TEXT NOT NULL)""",
    "CREATE INDEX rounds_by_scenario ON rounds (setting, scenario)",
)


class RoundResult(BaseModel):
    """One arm's scored attempt at one round.

    `detail` is the checker's last output, or the letter chosen. `frames` counts those shown.
    """

    id: str
    type: str
    passed: bool
    detail: str
    error: str | None
    reply: str
    frames: int
    skills: list[str]
    steps: int | None
    input_tokens: int | None
    output_tokens: int | None
    dollars: float | None
    seconds: float


class ArenaStore(RunStore):
    """The folder of a run of `saccade arena`. Its methods block."""

    command, schema, table = "arena", schema, "rounds"

    def add(self, arm: Arm, scenario: Scenario, result: RoundResult) -> None:
        self._insert(result, setting=str(arm), scenario=scenario.id, digest=scenario.digest)

    def results(self, arm: Arm, scenario: Scenario) -> list[RoundResult]:
        rows = self._select(setting=str(arm), scenario=scenario.id)
        if rows and rows[0]["digest"] != scenario.digest:
            raise SaccadeError(f"{scenario.id} has changed since this run began: name a new --out")
        return [RoundResult.model_validate_json(row["body"]) for row in rows]
