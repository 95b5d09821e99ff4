"""What the device keeps: an outbox of records for the bridge, and the keyframes' originals."""

import functools
import itertools
import math
import secrets
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import ParamSpec, TypeVar

import sqlite_utils

from device.settings import StoreSettings
from device.storage import erasure as forgetting
from device.storage.database import LEAST_BYTES, DatabaseReplaced, DeviceDatabase
from device.storage.schema import copy_settings, copy_waiting, insert, schema
from device.sync import data_budget
from saccade.errors import SaccadeError
from saccade.skills import history
from saccade.wire import (
    MAX_BATCH_RECORDS,
    AnyRecord,
    BadMessage,
    Deletion,
    DeviceTime,
    Erasure,
    Keyframe,
    Question,
    Receipt,
    Record,
    Revisit,
    UploadCursor,
    pack,
    unpack,
)

FILE_NAME = "device.db"
MAX_WAITING_QUESTIONS = 1000
PHOTOS_KEPT = 200  # as many as the bridge lets the wearer judge

_MAY_GO = "kind != 'erasure'"
# What goes when the store is full, in this order. An original is a hundred times the size of its
# preview, so all of them go before any keyframe is lost.
_EVICTIONS = (
    ("originals", "ORDER BY seq", "'original'"),
    ("photos", "ORDER BY seq", "'original'"),
    ("sent", f"WHERE {_MAY_GO} ORDER BY seq", "'sent_record'"),
    ("outbox", f"WHERE {_MAY_GO} ORDER BY novelty, seq", "kind"),
)


P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R", bound=Record | Question)


def _retried(method: Callable[P, T]) -> Callable[P, T]:
    @functools.wraps(method)
    def retrying(*arguments: P.args, **options: P.kwargs) -> T:
        for _ in range(2):  # a new file may fail too, and then memory takes over
            with suppress(DatabaseReplaced):
                return method(*arguments, **options)
        return method(*arguments, **options)

    return retrying


class DeviceStore:
    """Every method blocks, and may be called from any thread."""

    def __init__(self, settings: StoreSettings) -> None:
        self.database = DeviceDatabase(
            settings.folder / FILE_NAME,
            [schema, history.schema, data_budget.schema],
            copy_waiting,
            copy_settings,
        )
        self._max_bytes = settings.max_mb * 1e6
        self._kept_s = settings.days * data_budget.DAY_S
        self._sent_kept = self._max_bytes // 50_000  # about a tenth of the store
        # A new epoch at each start: not even a cloned or restored card repeats an id.
        self._epoch = secrets.token_hex(6)
        self._counter = itertools.count(1)

    def new_id(self) -> str:
        return f"{self._epoch}-{next(self._counter)}"

    @_retried
    def add_keyframe(self, keyframe: Keyframe, original: bytes) -> None:
        with self.database.write() as db:
            insert(db.conn, "outbox", keyframe, pack(keyframe))
            insert(db.conn, "originals", keyframe, original)
            _count(db, "keyframes_stored")
            self._make_room(db)

    @_retried
    def add_return(self, record: Revisit) -> None:
        with self.database.write() as db:
            insert(db.conn, "outbox", record, pack(record))
            _count(db, "returns_stored")
            self._make_room(db)

    @_retried
    def batch(self, max_bytes: float, most_novel: bool = False) -> list[Record]:
        """As many as fit, and at least one: erasures, then the newest, which a question needs."""
        records: list[Record] = []
        with self.database.read() as db:
            erasing = db.execute("SELECT 1 FROM outbox WHERE novelty = ?", [math.inf]).fetchone()
            order = "novelty DESC, seq DESC" if most_novel or erasing else "seq DESC"
            first = f"SELECT seq, body FROM outbox ORDER BY {order} LIMIT ?"
            for seq, body in db.execute(first, [MAX_BATCH_RECORDS]).fetchall():
                max_bytes -= len(body)
                if records and max_bytes < 0:
                    break
                records.append(_findable(db, "outbox", unpack(AnyRecord, body).root, seq))
        return records

    @_retried
    def progress(self) -> UploadCursor:
        with self.database.read() as db:
            store, mark = db.execute("SELECT store, mark FROM progress").fetchone()
            return UploadCursor(store=store, mark=mark)

    def settle(self, receipt: Receipt) -> None:
        """Take out of the outbox what the bridge has, and what it will never take.

        What it has is kept a while longer, in case it is restored from an older backup.
        """
        with self.database.write() as db:
            if receipt.resend_from is not None:
                lost = [receipt.resend_from]
                again = db.execute(
                    """INSERT OR IGNORE INTO outbox (id, boot, t, novelty, kind, body)
                    SELECT id, boot, t, novelty, kind, body FROM sent WHERE mark >= ?
                    ORDER BY seq""",
                    lost,
                )
                _count(db, "records_sent_again", again.rowcount)
                db.execute("DELETE FROM sent WHERE mark >= ?", lost)
                db.execute("UPDATE progress SET mark = ?", lost)
            elif receipt.stored:
                db.execute("UPDATE progress SET mark = mark + 1")
            for id in receipt.stored:
                db.execute(
                    """INSERT OR IGNORE INTO sent (id, boot, t, mark, novelty, kind, body)
                    SELECT id, boot, t, mark, novelty, kind, body FROM outbox, progress
                    WHERE id = ?""",
                    [id],
                )
            db.execute(
                f"DELETE FROM sent WHERE seq <= (SELECT max(seq) FROM sent) - ? AND {_MAY_GO}",
                [self._sent_kept],
            )
            for fate, ids in (("sent", receipt.stored), ("refused", receipt.refused)):
                for id in ids:
                    delete = "DELETE FROM outbox WHERE id = ? RETURNING kind, length(body)"
                    for kind, length in db.execute(delete, [id]).fetchall():
                        _count(db, f"{kind}s_{fate}")
                        _count(db, "bytes_sent", length)

    @_retried
    def add_question(self, question: Question, original: bytes | None = None) -> None:
        with self.database.write() as db:
            if db["questions"].count >= MAX_WAITING_QUESTIONS:
                raise SaccadeError(
                    f"{MAX_WAITING_QUESTIONS} questions are waiting already, which is the limit",
                    "I can't keep any more questions until I reach the bridge.",
                )
            insert(db.conn, "questions", question, pack(question))
            _count(db, "questions_stored")
            if original:
                insert(db.conn, "photos", question, original)
                old = "DELETE FROM photos WHERE seq <= (SELECT max(seq) FROM photos) - ?"
                db.execute(old, [PHOTOS_KEPT])
            self._make_room(db)

    @_retried
    def original(self, id: str, keyframes: bool = True) -> bytes | None:
        """Of a question's photo, or of a keyframe."""
        with self.database.read() as db:
            for table in ("photos", "originals")[: 1 + keyframes]:
                for (body,) in db.execute(f"SELECT body FROM {table} WHERE id = ?", [id]):
                    return body if isinstance(body, bytes) else None
        return None

    @_retried
    def waiting_questions(self) -> list[str]:
        """Their ids, the oldest first."""
        with self.database.read() as db:
            return [id for (id,) in db.execute("SELECT id FROM questions ORDER BY seq")]

    @_retried
    def question(self, id: str) -> Question | None:
        with self.database.read() as db:
            row = db.execute("SELECT seq, body FROM questions WHERE id = ?", [id]).fetchone()
            if row is None and id in self.waiting_questions():
                raise BadMessage(f"the record {id} is garbled")
            return _findable(db, "questions", unpack(Question, row[1]), row[0]) if row else None

    @_retried
    def erase(self, asked: Erasure) -> None:
        """The erasure itself goes into the outbox, so that a restored bridge gets it again."""
        with self.database.write() as db:
            erasure = asked.model_copy(update={"spans": forgetting.spans_of(db, asked)})
            forgetting.delete(db.conn, erasure.spans, questions=True)
            insert(db.conn, "outbox", erasure, pack(erasure))
        self._scrub()

    @_retried
    def forget(self, stretches: Sequence[Deletion], now: DeviceTime, booted_utc: float) -> None:
        """What the owner has deleted on the bridge."""
        with self.database.write() as db:
            for stretch in stretches:
                spans = forgetting.during(db, stretch, now, booted_utc)
                forgetting.delete(db.conn, spans, questions=True)
        self._scrub()

    def _scrub(self) -> None:
        for copy in self.database.set_aside():
            shutil.rmtree(copy, ignore_errors=True)
        self.database.scrub()
        if self.database.in_memory or self.database.set_aside():
            raise SaccadeError(
                "the card cannot be written, so it still holds what was to be erased",
                "The bridge has forgotten it, but I can't erase my card until it works again.",
            )

    @_retried
    def expire(self, now: DeviceTime, booted_utc: float | None) -> None:
        """Delete what is older than the retention period, except questions that still wait."""
        with self.database.write() as db:
            spans = forgetting.older_than(db, self._kept_s, now, booted_utc)
            if expired := forgetting.delete(db.conn, spans, questions=False):
                _count(db, "records_expired", expired)

    @_retried
    def settle_question(self, id: str) -> None:
        with self.database.write() as db:
            db.execute("DELETE FROM questions WHERE id = ?", [id])

    @_retried
    def count(self, more: Mapping[str, int]) -> None:
        with self.database.write() as db:
            for name, number in more.items():
                _count(db, name, number)

    @_retried
    def counts(self) -> dict[str, int]:
        with self.database.read() as db:
            waiting = {
                "keyframes_waiting": db["outbox"].count_where("kind = 'keyframe'"),
                "questions_waiting": db["questions"].count,
            }
            return dict(db.execute("SELECT name, value FROM counts")) | waiting

    @_retried
    def backlog(self) -> tuple[int, int, int]:
        """Records and questions that wait, and the seconds ever watched. It reads no picture."""
        with self.database.read() as db:
            watched = "SELECT total(value) FROM counts WHERE name = 'ms_watched'"
            seconds = round(db.execute(watched).fetchone()[0] / 1000)
            return db["outbox"].count, db["questions"].count, seconds

    def _make_room(self, db: sqlite_utils.Database) -> None:
        used = "SELECT value FROM counts WHERE name = 'bytes_held'"
        # A megabyte short, so that the next original fits in the pages that the last one left.
        fits = db.execute(used).fetchone()[0] + self.database.room() - 1e6
        limit = min(
            self._max_bytes, LEAST_BYTES if self.database.in_memory else max(fits, LEAST_BYTES)
        )
        for table, order, kind in _EVICTIONS:
            first = f"SELECT seq FROM {table} {order} LIMIT 1"
            drop = f"DELETE FROM {table} WHERE seq = ({first}) RETURNING {kind}"
            while db.execute(used).fetchone()[0] > limit and (
                dropped := db.execute(drop).fetchall()
            ):
                _count(db, f"{dropped[0][0]}s_dropped")


def _findable(db: sqlite_utils.Database, table: str, record: R, seq: int) -> R:
    """One that its id does not lead back to could never be settled, and would be sent for ever."""
    if db.execute(f"SELECT seq FROM {table} WHERE id = ?", [record.id]).fetchone() != (seq,):
        raise BadMessage(f"the record {record.id} is garbled")
    return record


def _count(db: sqlite_utils.Database, name: str, more: int = 1) -> None:
    db.execute(
        "INSERT INTO counts VALUES (?, ?) ON CONFLICT DO UPDATE SET value = value + excluded.value",
        [name, more],
    )
