"""Each question that a wearer asked, and how it was answered."""

from datetime import datetime
from typing import Literal

import sqlite_utils
from pydantic import BaseModel
from sqlite_utils import Migrations

from cloud_bridge.agent.requests import Leave
from cloud_bridge.answering.answerer import Answer
from saccade.database import Database
from saccade.wire import Failed, Order, Stamp

CONVERSATION_S = 300
TURNS_KNOWN = 3
_TURNS_SEARCHED = 12
ASKED_AT = "json_extract(exchange, '$.asked_at')"

schema = Migrations("answers")


@schema()
def m001_answers(db: sqlite_utils.Database) -> None:
    db.execute(
        """CREATE TABLE answers (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, exchange TEXT NOT NULL)"""
    )
    db.execute(f"CREATE INDEX answers_by_time ON answers ({ASKED_AT})")


class Noted(BaseModel):
    """What came of a remark. `about` is the id of the answer or the fact that it touched."""

    kind: Literal["verdict", "remember", "forget", "undo"]
    about: str | None = None
    said: str


class Exchange(BaseModel):
    """`told_at` is when the reply began, which for a question that waited is long after.

    `pictures` has the ids of all that were gathered for it, of which the model may have seen some.
    A request for the agent has `leave`, and names the files that it `changed`.
    A `closed` one is no longer told to the model as part of the conversation.
    """

    id: str
    device: str
    asked_at: float
    at: Stamp | None = None
    dated: bool = True
    question: str = ""
    transcription_s: float | None = None
    told_at: float | None = None
    pictures: list[str] = []
    order: Order | None = None
    noted: Noted | None = None
    answer: Answer | None = None
    failure: Failed | None = None
    leave: Leave | None = None
    changed: list[str] = []
    closed: bool = False

    @property
    def undoes(self) -> bool:
        return bool(self.noted and self.noted.kind == "undo")

    @property
    def sentences(self) -> list[str]:
        noted = [self.noted.said] if self.noted else []
        return noted + (self.answer.sentences if self.answer else [])

    def summary(self) -> str:
        asked = f"{datetime.fromtimestamp(self.asked_at):%Y-%m-%d %H:%M:%S}  {self.question}"
        if self.order:
            return f"{asked}\n  An order for the glasses: {self.order.action}"
        if self.noted and not (self.answer or self.failure):
            return f"{asked}\n  {self.noted.said}"
        if self.answer is None:
            return f"{asked}\n  No answer: {self.failure and self.failure.cause}"
        return f"{asked}\n  {self.answer.text}\n  ({self.answer.accounting()})"


class Answers:
    def __init__(self, database: Database, kept: int) -> None:
        self._database = database
        self._kept = kept

    def add(self, exchange: Exchange) -> None:
        with self._database.write() as db:
            insert = "INSERT OR IGNORE INTO answers (id, exchange) VALUES (?, ?)"
            db.execute(insert, [exchange.id, exchange.model_dump_json()])
            old = "DELETE FROM answers WHERE seq <= (SELECT max(seq) FROM answers) - ?"
            db.execute(old, [self._kept])

    def get(self, id: str) -> Exchange | None:
        with self._database.read() as db:
            row = db.execute("SELECT exchange FROM answers WHERE id = ?", [id]).fetchone()
        return Exchange.model_validate_json(row[0]) if row else None

    def last_told(self, device: str, before: float) -> Exchange | None:
        """For a device that does not say which reply its wearer heard last."""
        told = [e for e in self.latest(200) if e.device == device and e.sentences]
        heard = (e for e in reversed(told) if (e.told_at or e.asked_at) <= before)
        return max(heard, key=lambda exchange: exchange.told_at or exchange.asked_at, default=None)

    def following(self, turn: Exchange, within_s: float) -> Exchange | None:
        """The next thing that was said, if it has overtaken this turn."""
        later = (e for e in self.latest(20) if 0 < e.asked_at - turn.asked_at <= within_s)
        return min(later, key=lambda exchange: exchange.asked_at, default=None)

    def leading_to(self, turn: Exchange) -> list[Exchange]:
        """The last few turns on its device shortly before it."""
        return [
            each
            for each in self.latest(_TURNS_SEARCHED)
            if each.device == turn.device
            and each.sentences
            and not (each.closed or (each.noted and each.noted.kind == "forget"))
            and 0 <= turn.asked_at - each.asked_at <= CONVERSATION_S
        ][-TURNS_KNOWN:]

    def close_conversation(self) -> None:
        with self._database.write() as db:
            db.execute(
                """UPDATE answers SET exchange = json_set(exchange, '$.closed', json('true'))
                WHERE seq IN (SELECT seq FROM answers ORDER BY seq DESC LIMIT ?)""",
                [_TURNS_SEARCHED],
            )

    def between(self, start: float, end: float, count: int, skipped: int = 0) -> list[Exchange]:
        """The latest first."""
        with self._database.read() as db:
            rows = db.execute(
                f"""SELECT exchange FROM answers WHERE {ASKED_AT} BETWEEN ? AND ?
                ORDER BY {ASKED_AT} DESC LIMIT ? OFFSET ?""",
                [start, end, count, skipped],
            ).fetchall()
        return [Exchange.model_validate_json(text) for (text,) in rows]

    def count(self, start: float, end: float) -> int:
        with self._database.read() as db:
            return db["answers"].count_where(f"{ASKED_AT} BETWEEN ? AND ?", [start, end])

    def latest(self, count: int) -> list[Exchange]:
        """Oldest first."""
        with self._database.read() as db:
            query = "SELECT exchange FROM answers ORDER BY seq DESC LIMIT ?"
            rows = db.execute(query, [count]).fetchall()
        return [Exchange.model_validate_json(text) for (text,) in reversed(rows)]
