"""The store of turn records."""

from cloud_bridge.core.reading import Reading
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.storage.store import Store, Table
from saccade.database import Database, Schema

CONVERSATION_S = 300
READING_S = 1800
HISTORY_TURNS = 3
_TURNS_SEARCHED = 12
ASKED_AT = "json_extract(exchange, '$.asked_at')"

schema = Schema("answers")
schema.add(
    "m001_answers",
    """CREATE TABLE answers (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, exchange TEXT NOT NULL)""",
    f"CREATE INDEX answers_by_time ON answers ({ASKED_AT})",
)


class TurnStore(Store):
    """A wearer's turn records, which are also the conversation history."""

    tables = (Table("answers", "by time", "answers.jsonl", "exchange AS line"),)

    def __init__(self, database: Database, kept: int) -> None:
        super().__init__(database)
        self._kept = kept

    def add(self, record: TurnRecord) -> None:
        with self._database.write() as db:
            insert = "INSERT OR IGNORE INTO answers (id, exchange) VALUES (?, ?)"
            db.execute(insert, [record.id, record.model_dump_json()])
            old = "DELETE FROM answers WHERE seq <= (SELECT max(seq) FROM answers) - ?"
            db.execute(old, [self._kept])

    def get(self, id: str) -> TurnRecord | None:
        return next(iter(self._where("id = ?", id)), None)

    def last_told(self, turn: TurnRecord) -> TurnRecord | None:
        """The turn whose reply was last heard before this one, for a device that does not say."""
        told = [e for e in self.latest(200) if e.device == turn.device and e.sentences]
        heard = (e for e in reversed(told) if (e.told_at or e.asked_at) <= turn.asked_at)
        return max(heard, key=lambda record: record.told_at or record.asked_at, default=None)

    def following(self, turn: TurnRecord, within_s: float) -> TurnRecord | None:
        """The next thing that was said, if it has overtaken this turn."""
        later = (e for e in self.latest(20) if 0 < e.asked_at - turn.asked_at <= within_s)
        return min(later, key=lambda record: record.asked_at, default=None)

    def leading_to(self, device: str, asked_at: float) -> list[TurnRecord]:
        """The last few turns on a device shortly before a time."""
        return [
            each
            for each in self.latest(_TURNS_SEARCHED)
            if each.device == device
            and each.sentences
            and not (each.closed or (each.feedback and each.feedback.kind == "forget"))
            and each.asked_at <= asked_at <= each.awaiting_since + CONVERSATION_S
        ][-HISTORY_TURNS:]

    def last_reading(self, device: str, asked_at: float) -> Reading | None:
        """The text that a device last read from, unless that was long before."""
        for each in reversed(self.latest(_TURNS_SEARCHED)):
            if each.reading and each.device == device and not each.closed:
                return each.reading if 0 <= asked_at - each.asked_at <= READING_S else None
        return None

    def close_conversation(self) -> None:
        """Leave the latest turns out of the conversation history from now on."""
        self._execute(
            """UPDATE answers SET exchange = json_set(exchange, '$.closed', json('true'))
            WHERE seq IN (SELECT seq FROM answers ORDER BY seq DESC LIMIT ?)""",
            _TURNS_SEARCHED,
        )

    def between(self, start: float, end: float, count: int, skipped: int = 0) -> list[TurnRecord]:
        """The latest first."""
        then = f"{ASKED_AT} BETWEEN ? AND ? ORDER BY {ASKED_AT} DESC LIMIT ? OFFSET ?"
        return self._where(then, start, end, count, skipped)

    def count(self, start: float, end: float) -> int:
        with self._database.read() as db:
            return db["answers"].count_where(f"{ASKED_AT} BETWEEN ? AND ?", [start, end])

    def latest(self, count: int) -> list[TurnRecord]:
        """Oldest first."""
        return self._where("1 ORDER BY seq DESC LIMIT ?", count)[::-1]

    def _where(self, condition: str, *values: object) -> list[TurnRecord]:
        rows = self._select(f"SELECT exchange FROM answers WHERE {condition}", *values)
        return [TurnRecord.model_validate_json(text) for (text,) in rows]
