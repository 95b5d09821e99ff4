"""The store of turn records."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence

from cloud_bridge.core.reading import Reading
from cloud_bridge.core.times import Moment
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.storage.store import Store, Table
from cloud_bridge.storage.time_conditions import time_conditions
from saccade.database import Database, Schema
from saccade.wire import BootSpan, DeviceTime

CONVERSATION_S = 300
READING_S = 1800
HISTORY_TURNS = 3
_TURNS_SEARCHED = 12
ASKED_AT = "json_extract(exchange, '$.asked_at')"
_BOOT, _T = "json_extract(exchange, '$.at.boot')", "json_extract(exchange, '$.at.t')"
_HAS_CALLS = "json_array_length(exchange, '$.calls') > 0"
_LISTED = "IN (SELECT value FROM json_each(?))"

schema = Schema("answers")
schema.add(
    "m001_answers",
    """CREATE TABLE answers (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, exchange TEXT NOT NULL)""",
    f"CREATE INDEX answers_by_time ON answers ({ASKED_AT})",
)
# The pictures, memories and answers that each turn used, so that an erasure reads no other turns.
_USED = """SELECT value FROM json_each({0}, '$.pictures')
    UNION SELECT value FROM json_each({0}, '$.answer.memories')
    UNION SELECT json_extract({0}, '$.noted.about')"""
_NOTE_USES = f"""INSERT INTO turn_uses SELECT value, new.seq
    FROM ({_USED.format("new.exchange")}) WHERE value NOT NULL;"""
_DROP_USES = f"""DELETE FROM turn_uses
    WHERE id IN ({_USED.format("old.exchange")}) AND seq = old.seq;"""
schema.add(
    "m002_uses",
    f"CREATE INDEX answers_by_boot ON answers ({_BOOT}, {_T})",
    "CREATE TABLE turn_uses (id TEXT, seq INTEGER, PRIMARY KEY (id, seq)) WITHOUT ROWID",
    f"CREATE TRIGGER turn_added AFTER INSERT ON answers BEGIN {_NOTE_USES} END",
    f"CREATE TRIGGER turn_removed AFTER DELETE ON answers BEGIN {_DROP_USES} END",
    f"CREATE TRIGGER turn_changed AFTER UPDATE ON answers BEGIN {_DROP_USES} {_NOTE_USES} END",
    "UPDATE answers SET exchange = exchange",
)
schema.add("m003_calls", f"CREATE INDEX answers_with_calls ON answers (seq) WHERE {_HAS_CALLS}")


class TurnStore(Store):
    """A wearer's turn records, which are also the conversation history."""

    tables = (
        Table("answers", "by time", "answers.jsonl", "exchange AS line"),
        Table("turn_uses", "by time", export=None),
    )

    def __init__(self, database: Database, kept: int) -> None:
        super().__init__(database)
        self._kept = kept

    def add(self, record: TurnRecord) -> None:
        with self._database.write() as db:
            insert = "INSERT OR IGNORE INTO answers (id, exchange) VALUES (?, ?)"
            db.execute(insert, [record.id, record.model_dump_json()])
            old = "DELETE FROM answers WHERE seq <= (SELECT max(seq) FROM answers) - ?"
            db.execute(old, [self._kept])

    def replace(self, record: TurnRecord) -> None:
        update = "UPDATE answers SET exchange = ? WHERE id = ?"
        self._execute(update, record.model_dump_json(), record.id)

    def remove(self, ids: Collection[str]) -> None:
        self._execute(f"DELETE FROM answers WHERE id {_LISTED}", json.dumps([*ids]))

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
            and each.is_in_history
            and not (each.closed or (each.feedback and each.feedback.kind == "forget"))
            and each.asked_at <= asked_at <= each.awaiting_since + CONVERSATION_S
        ][-HISTORY_TURNS:]

    def follow_ups(self, turn: TurnRecord) -> list[TurnRecord]:
        """The later turns whose conversation history may have had this one."""
        later = f"{ASKED_AT} > ? AND {ASKED_AT} <= ? ORDER BY {ASKED_AT} LIMIT ?"
        until = turn.awaiting_since + CONVERSATION_S
        found = self._where(later, turn.asked_at, until, _TURNS_SEARCHED)
        return [e for e in found if e.device == turn.device and e.is_in_history][:HISTORY_TURNS]

    def using(self, ids: Collection[str]) -> list[TurnRecord]:
        """The turns that used any of these pictures or memories, or are feedback on one."""
        uses = f"seq IN (SELECT seq FROM turn_uses WHERE id {_LISTED})"
        return self._where(uses, json.dumps([*ids]))

    def within(
        self,
        spans: Sequence[BootSpan],
        utc: tuple[float, float] | None,
        covered: Callable[[DeviceTime | None, Moment], bool],
    ) -> Iterator[TurnRecord]:
        """The turns in the spans or that time that are covered, each read when it is wanted."""
        seqs: dict[int, None] = {}
        for where, values in time_conditions(spans, utc, _BOOT, _T, ASKED_AT):
            rows = self._select(f"SELECT seq FROM answers WHERE {where}", *values)
            seqs |= dict.fromkeys(seq for (seq,) in rows)
        turns = (turn for seq in seqs for turn in self._where("seq = ?", seq))
        return (turn for turn in turns if covered(turn.at, Moment(turn.asked_at, turn.dated)))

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

    def with_calls(self, count: int, skipped: int) -> list[TurnRecord]:
        """The turns that called an MCP server or Home Assistant, the latest first."""
        return self._where(f"{_HAS_CALLS} ORDER BY seq DESC LIMIT ? OFFSET ?", count, skipped)

    def count(self, start: float, end: float) -> int:
        with self._database.read() as db:
            return db["answers"].count_where(f"{ASKED_AT} BETWEEN ? AND ?", [start, end])

    def latest(self, count: int) -> list[TurnRecord]:
        """Oldest first."""
        return self._where("1 ORDER BY seq DESC LIMIT ?", count)[::-1]

    def _where(self, condition: str, *values: object) -> list[TurnRecord]:
        rows = self._select(f"SELECT exchange FROM answers WHERE {condition}", *values)
        return [TurnRecord.model_validate_json(text) for (text,) in rows]
