"""The store of cases: answered questions, kept with their pictures to be asked again."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from typing import Annotated, Literal

import msgpack
from pydantic import BaseModel, ConfigDict, Field

from cloud_bridge.core.evidence import Evidence
from cloud_bridge.storage.store import ExportFile, Store, Table, among, picture_file
from saccade.database import Database, Schema

UNJUDGED_KEPT = 200
MAX_PICTURES = 32
MAX_TRIES = 3  # rounds in which a failure may lead to nothing before it is given up

Judgement = Literal["right", "wrong"]
Scorer = Literal["gist", "exact", "anls", "edit_similarity"]

schema = Schema("cases")
schema.add(
    "m001_cases",
    """CREATE TABLE cases (
            seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, verdict TEXT,
            tries INTEGER NOT NULL DEFAULT 0, body TEXT NOT NULL)""",
    "CREATE INDEX cases_by_verdict ON cases (verdict, tries)",
    "CREATE TABLE case_pictures (id TEXT PRIMARY KEY, evidence BLOB NOT NULL)",
    """CREATE TRIGGER case_removed AFTER DELETE ON cases BEGIN
            DELETE FROM case_pictures WHERE id = old.id; END""",
)


class EvalCase(BaseModel):
    """An answered question, with the wearer's verdict on it if there is one.

    `references` are the right answers, if known. `skills` has the digests of the hot ones. `number`
    counts the wearer's questions, and `tries` the evolver's rounds on it. The agent's work never
    `replays`, since its files have moved on.
    """

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    id: str
    question: str
    options: list[str] = []
    scorer: Scorer = "gist"
    asked_at: float
    answer: str
    model: str
    skills: list[str] = []
    verdict: Judgement | None = None
    references: Annotated[list[str], Field(alias="truths")] = []
    judged_at: float = 0
    replays: bool = True
    number: int = 0
    tries: int = 0


class CaseStore(Store):
    """A wearer's cases and their pictures, from which the evolvers learn."""

    tables = (
        Table("cases", "by time", "verdicts.jsonl", "body AS line"),
        Table("case_pictures", "by time", "answers/*/evidence-*"),
    )

    def __init__(self, database: Database, judged_kept: int) -> None:
        super().__init__(database)
        self._judged_kept = judged_kept

    def add(self, case: EvalCase, evidence: Sequence[Evidence]) -> list[Evidence]:
        """Store a case, and return the part of its evidence that is kept."""
        step = max(len(evidence) / MAX_PICTURES, 1)
        kept = [evidence[int(i * step)] for i in range(min(len(evidence), MAX_PICTURES))]
        with self._database.write() as db:
            db.execute("DELETE FROM cases WHERE id = ?", [case.id])
            db.execute("INSERT INTO cases (id, body) VALUES (?, ?)", [case.id, _body(case)])
            pictures = msgpack.packb([asdict(each) for each in kept])
            db.execute("INSERT INTO case_pictures VALUES (?, ?)", [case.id, pictures])
            self._keep_newest("cases", UNJUDGED_KEPT, "verdict IS NULL")
            self._keep_newest("cases", self._judged_kept, "verdict IS NOT NULL")
        return kept

    def judge(self, case: EvalCase, verdict: Judgement | None, right: list[str], at: float) -> None:
        """Store a verdict, with the `right` answers if they are known."""
        judged = {"verdict": verdict, "references": right, "judged_at": at}
        body = _body(case.model_copy(update=judged))
        self._execute("UPDATE cases SET verdict = ?, body = ? WHERE id = ?", verdict, body, case.id)

    def redact(self, case: EvalCase, answer: str, pictures: Collection[str]) -> None:
        """Give a case another answer, and take some pictures out of its evidence.

        Without its first picture, which is the most useful, it cannot be asked again.
        """
        evidence = self.evidence(case.id)
        kept = [asdict(each) for each in evidence if each.id not in pictures]
        replays = case.replays and not (evidence and evidence[0].id in pictures)
        body = _body(case.model_copy(update={"answer": answer, "replays": replays}))
        with self._database.write():
            self._execute("UPDATE cases SET body = ? WHERE id = ?", body, case.id)
            if len(kept) < len(evidence):
                update = "UPDATE case_pictures SET evidence = ? WHERE id = ?"
                self._execute(update, msgpack.packb(kept), case.id)

    def remove(self, ids: Sequence[str]) -> bool:
        """Delete these cases, and return whether any had been judged."""
        with self._database.write() as db:
            delete = f"DELETE FROM cases WHERE id {among(ids)} RETURNING verdict"
            return any(verdict for (verdict,) in db.execute(delete, [*ids]).fetchall())

    def without_turns(self, start: float, end: float) -> list[str]:
        """The ids of the cases from then that have outlived their turn's record."""
        query = """SELECT id FROM cases WHERE id NOT IN (SELECT id FROM answers)
        AND json_extract(body, '$.asked_at') BETWEEN ? AND ?"""
        return [id for (id,) in self._select(query, start, end)]

    def tried(self, cases: Sequence[EvalCase], used_up: bool) -> None:
        for case in cases:
            tries = MAX_TRIES if used_up else 1
            self._execute("UPDATE cases SET tries = tries + ? WHERE id = ?", tries, case.id)

    def get(self, id: str) -> EvalCase | None:
        return next(iter(self._where("id = ?", id)), None)

    def judged(self) -> list[EvalCase]:
        return self._where("verdict IS NOT NULL")

    def failures(self) -> list[EvalCase]:
        """Those that the evolver has not finished with, oldest first."""
        return self._where("verdict = 'wrong' AND tries < ?", MAX_TRIES)

    def asked(self) -> int:
        """How many questions have ever been answered."""
        return int(self._value("SELECT coalesce(max(seq), 0) FROM cases"))

    def evidence(self, id: str) -> list[Evidence]:
        packed = self._value("SELECT evidence FROM case_pictures WHERE id = ?", id)
        return [Evidence(**each) for each in msgpack.unpackb(packed)] if packed else []

    def export(self) -> Iterator[ExportFile]:
        yield from super().export()
        for id in (row["id"] for row in self._rows("cases", "id")):
            for each in self.evidence(id):
                yield from picture_file(f"answers/{id}/evidence-{each.id}", each.picture)

    def _where(self, condition: str, *values: object) -> list[EvalCase]:
        query = f"SELECT body, seq, tries FROM cases WHERE {condition} ORDER BY seq"
        return [
            EvalCase.model_validate_json(body).model_copy(update={"number": seq, "tries": tries})
            for body, seq, tries in self._select(query, *values)
        ]


def _body(case: EvalCase) -> str:
    return case.model_dump_json(exclude={"number", "tries"})
