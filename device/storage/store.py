"""The device's store: the outbox of records for the bridge, the questions and the originals."""

import itertools
import math
import secrets
import sqlite3
from collections.abc import Mapping, Sequence
from typing import TypeVar

from device.settings import LinkSettings, StoreSettings
from device.storage import boots, erasure, originals, reminders
from device.storage.database import LEAST_BYTES, DeviceDatabase, retried
from device.storage.erasure_store import DeviceErasures
from device.storage.ownership import Ownership
from device.storage.schema import NOT_AN_ERASURE, insert, send_again
from device.system import clock
from saccade import wire
from saccade.errors import SaccadeError
from saccade.sqlite import sqlite_utils

FILE_NAME = "device.db"
MAX_WAITING_QUESTIONS = 1000
PHOTOS_KEPT = 200  # as many as the bridge lets the wearer judge
_SEGMENT_BYTES = 4_000_000

# What goes when the store is full, in this order. An original is a hundred times the size of its
# preview, so all of them go before any keyframe is lost.
_EVICTIONS = (
    ("originals", "ORDER BY seq", "'original'"),
    ("photos", "ORDER BY seq", "'original'"),
    ("sent", f"WHERE {NOT_AN_ERASURE} ORDER BY seq", "'sent_record'"),
    ("outbox", f"WHERE {NOT_AN_ERASURE} ORDER BY novelty, seq", "kind"),
)

_TAKE_FROM_OUTBOX = "DELETE FROM outbox WHERE id = ? RETURNING id, boot, t, novelty, kind, body"
_KEEP_AS_SENT = """INSERT OR IGNORE INTO sent (id, boot, t, novelty, kind, body, mark)
SELECT ?, ?, ?, ?, ?, ?, mark FROM progress"""

R = TypeVar("R", bound=wire.Record | wire.Question)


class DeviceStore:
    """Everything that the device keeps in its database, within a bound on its size.

    It belongs to the wearer whom `link` is paired to: one that was another's is erased unread.
    Every method but `new_id` blocks, and may be called from any thread.
    """

    def __init__(self, settings: StoreSettings, link: LinkSettings | None = None) -> None:
        self._max_bytes = settings.max_mb * 1e6
        self._kept_s = settings.days * clock.DAY_S
        self._sent_kept = self._max_bytes // 50_000  # about a tenth of the store
        # A new epoch at each start: not even a cloned or restored SD card repeats an id.
        self._epoch = secrets.token_hex(6)
        self._counter = itertools.count(1)
        path = settings.folder / FILE_NAME
        self.ownership = Ownership(path, link, self._epoch)
        segment_bytes = min(_SEGMENT_BYTES, self._max_bytes / 50)  # a few are always part empty
        files = originals.OriginalFiles(settings.folder / originals.FOLDER_NAME, segment_bytes)
        self.database = DeviceDatabase(path, self.ownership, files)
        self.erasures = DeviceErasures(self.database)

    @property
    def in_doubt(self) -> bool:
        """Whether it may be another wearer's, and so gives out no record or question."""
        return self.ownership.in_doubt and not self.database.in_memory

    def new_id(self) -> str:
        return f"{self._epoch}-{next(self._counter)}"

    @retried
    def add_keyframe(self, keyframe: wire.Keyframe, original: bytes) -> None:
        with self.database.write() as db:
            # One goes a little early, so that its pages are written over and need no zeroing.
            _drop_sent(db, kept=self._sent_kept * 0.99, most=1)
            insert(db.conn, "outbox", keyframe, wire.pack(keyframe))
            self._add_original(db, "originals", keyframe, original)
            _count(db, "keyframes_stored")
            self._evict(db)

    @retried
    def add_revisit(self, record: wire.Revisit) -> None:
        with self.database.write() as db:
            insert(db.conn, "outbox", record, wire.pack(record))
            _count(db, "returns_stored")
            self._evict(db)

    @retried
    def batch(self, max_bytes: float, most_novel: bool = False) -> list[wire.Record]:
        """The next records to upload: as many as fit, and at least one.

        Erasures come first, and then the newest, which a question needs, or the `most_novel`.
        """
        records: list[wire.Record] = []
        self.erasures.finish()
        with self.database.read() as db:
            if self.in_doubt:
                return []
            erasing = db.execute("SELECT 1 FROM outbox WHERE novelty = ?", [math.inf]).fetchone()
            order = "novelty DESC, seq DESC" if most_novel or erasing else "seq DESC"
            first = f"SELECT seq, body FROM outbox ORDER BY {order} LIMIT ?"
            for seq, body in db.execute(first, [wire.MAX_BATCH_RECORDS]).fetchall():
                max_bytes -= len(body)
                if records and max_bytes < 0:
                    break
                records.append(_findable(db, "outbox", wire.unpack(wire.AnyRecord, body).root, seq))
        return records

    @retried
    def upload_cursor(self) -> wire.UploadCursor:
        with self.database.read() as db:
            store, mark = db.execute("SELECT store, mark FROM progress").fetchone()
            return wire.UploadCursor(store=store, mark=mark, takes_marks=True)

    def apply_receipt(self, receipt: wire.Receipt) -> None:
        """Take out of the outbox what the bridge has, and what it will never take.

        What it has is kept a while longer, in case it is restored from an older backup. This is not
        retried, since a receipt belongs to one database's upload cursor.
        """
        with self.database.write() as db:
            now = clock.device_time()
            boots.note(db.conn, now.boot, receipt.utc - now.t)
            stored = receipt.stored
            if (lost := receipt.resend_from) is not None:
                stored = []  # that upload was not counted, so a second restore would lose it unseen
                # The bridge's mark may be of another history, so it is asked about one of our own.
                ours = "SELECT coalesce(max(mark), 0) FROM sent WHERE mark <= ?"
                db.execute(f"UPDATE progress SET mark = ({ours})", [lost])
                _count(db, "records_sent_again", send_again(db.conn, "mark >= ?", lost))
            elif stored:  # an older bridge gives no mark, and counts
                db.execute("UPDATE progress SET mark = coalesce(?, mark + 1)", [receipt.mark])
            for outcome, ids in (("sent", stored), ("refused", receipt.refused)):
                for id in ids:
                    # It is deleted first, so that its copy takes the same pages.
                    for *row, kind, body in db.execute(_TAKE_FROM_OUTBOX, [id]).fetchall():
                        if outcome == "sent":
                            db.execute(_KEEP_AS_SENT, [*row, kind, body])
                        _count(db, f"{kind}s_{outcome}")
                        _count(db, "bytes_sent", len(body))
            _drop_sent(db, kept=self._sent_kept)

    @retried
    def add_question(self, question: wire.Question) -> None:
        with self.database.write() as db:
            if db["questions"].count >= MAX_WAITING_QUESTIONS:
                raise SaccadeError(
                    f"{MAX_WAITING_QUESTIONS} questions are waiting already, which is the limit",
                    "I can't keep any more questions until I reach the bridge.",
                )
            insert(db.conn, "questions", question, wire.pack(question))
            _count(db, "questions_stored")
            self._evict(db)

    @retried
    def add_photo(self, question: wire.Question, original: bytes) -> None:
        """Add its photo and the original to a stored question, unless that has been erased."""
        with self.database.write() as db:
            if _replace_question(db.conn, question):
                self._add_original(db, "photos", question, original)
                old = "DELETE FROM photos WHERE seq <= (SELECT max(seq) FROM photos) - ?"
                db.execute(old, [PHOTOS_KEPT])
                self._evict(db)

    def erase_photo(self, question: wire.Question) -> None:
        """Erase a question's photo and its original, and leave its speech."""

        def erase(db: sqlite3.Connection) -> None:
            _replace_question(db, question.model_copy(update={"photo": None}))
            db.execute("DELETE FROM photos WHERE id = ?", [question.id])

        self.erasures.erase_by(erase)

    @retried
    def original(self, id: str, keyframes: bool = True) -> bytes | None:
        """The original of a question's photo or, with `keyframes`, of a keyframe."""
        with self.database.read() as db:
            for table in originals.TABLES if keyframes else ("photos",):
                query = f"SELECT body, segment, position, file_bytes FROM {table} WHERE id = ?"
                for body, *columns in db.execute(query, [id]):
                    if (place := originals.Place(*columns)).file_bytes:
                        return self.database.files.read(body, place)
                    return body if isinstance(body, bytes) else None
        return None

    @retried
    def waiting_questions(self) -> list[str]:
        """The ids of the questions that are not settled, the oldest first."""
        self.erasures.finish()
        with self.database.read() as db:
            rows = [] if self.in_doubt else db.execute("SELECT id FROM questions ORDER BY seq")
            return [id for (id,) in rows]

    @retried
    def question(self, id: str) -> wire.Question | None:
        with self.database.read() as db:
            row = db.execute("SELECT seq, body FROM questions WHERE id = ?", [id]).fetchone()
            if row:
                return _findable(db, "questions", wire.unpack(wire.Question, row[1]), row[0])
            if (id,) in db.execute("SELECT id FROM questions ORDER BY seq").fetchall():
                raise wire.BadMessage(f"the record {id} is missing from its index")
            return None

    @retried
    def reminders(self) -> list[wire.Reminder]:
        """The timers, alarms and reminders, with the latest that have ended."""
        with self.database.read() as db:
            stored = reminders.read(db.conn)
        return [each for each in stored if not self.in_doubt or self.ownership.is_new(each.id)]

    @retried
    def withholds_reminders(self) -> bool:
        """Whether any is active that `reminders` leaves out, since it may be another wearer's."""
        with self.database.read() as db:
            stored = reminders.read(db.conn)
        return self.in_doubt and any(
            e.is_active and not self.ownership.is_new(e.id) for e in stored
        )

    @retried
    def save_reminders(self, changed: Sequence[wire.Reminder], new: bool) -> None:
        with self.database.write() as db:
            reminders.write(db.conn, changed, new)

    @retried
    def booted_utc(self) -> float | None:
        """When this boot began, if a receipt has told it, also to an earlier run of the program."""
        with self.database.read() as db:
            query = "SELECT max(started) FROM boots WHERE boot = ?"
            started: float | None = db.execute(query, [clock.device_time().boot]).fetchone()[0]
            return started

    def erase(self, asked: wire.Erasure) -> None:
        self.erasures.erase(asked)

    @retried
    def expire(
        self, now: wire.DeviceTime, booted_utc: float | None, steady_since: float = 0
    ) -> bool:
        """Delete a piece of what is older than the retention period, except questions that wait.

        Return whether there was any, since there may then be more.
        """
        with self.database.write() as db:
            boots.note(db.conn, now.boot, booted_utc)
            spans = boots.spans_older_than(db.conn, self._kept_s, now, booted_utc, steady_since)
            if expired := erasure.delete_piece(db.conn, spans, expiring=True):
                _count(db, "records_expired", expired.total())
            if unsent := expired["keyframe"]:
                _count(db, "keyframes_expired", unsent)
        return bool(expired)

    @retried
    def take_news(self, names: Sequence[str]) -> dict[str, int]:
        """How much each of these counts has grown since it was last taken, if it has."""
        with self.database.write() as db:
            counts = dict(db.execute("SELECT name, value FROM counts"))
            news = {name: counts.get(name, 0) - counts.get(f"{name}_told", 0) for name in names}
            news = {name: more for name, more in news.items() if more > 0}
            for name, more in news.items():
                _count(db, f"{name}_told", more)
        return news

    @retried
    def settle_question(self, id: str) -> None:
        with self.database.write() as db:
            db.execute("DELETE FROM questions WHERE id = ?", [id])

    @retried
    def add_counts(self, more: Mapping[str, int]) -> None:
        with self.database.write() as db:
            for name, number in more.items():
                _count(db, name, number)

    @retried
    def counts(self) -> dict[str, int]:
        with self.database.read() as db:
            waiting = {
                "keyframes_waiting": db["outbox"].count_where("kind = 'keyframe'"),
                "questions_waiting": db["questions"].count,
            }
            return dict(db.execute("SELECT name, value FROM counts")) | waiting

    @retried
    def status(self) -> tuple[int, int, int]:
        """The numbers of records and questions that wait, and the seconds ever watched."""
        with self.database.read() as db:
            watched = "SELECT total(value) FROM counts WHERE name = 'ms_watched'"
            seconds = round(db.execute(watched).fetchone()[0] / 1000)
            return db["outbox"].count, db["questions"].count, seconds

    def _add_original(
        self, db: sqlite_utils.Database, table: str, of: wire.Keyframe | wire.Question, data: bytes
    ) -> None:
        if self.database.in_memory:
            insert(db.conn, table, of, data)
        elif not db[table].count_where("id = ?", [of.id]):
            key, place = self.database.files.write(table, data)
            insert(db.conn, table, of, key, **place._asdict())

    def _evict(self, db: sqlite_utils.Database) -> None:
        used = "SELECT value FROM counts WHERE name = 'bytes_held'"
        (held,) = db.execute(used).fetchone()
        for_files, for_rows = self.database.space_left()
        for table, order, kind in _EVICTIONS:
            # A megabyte short, so that the next original fits in the room that the last one left.
            fits = held + (for_files if table in originals.TABLES else for_rows) - 1e6
            allowed = LEAST_BYTES if self.database.in_memory else max(fits, LEAST_BYTES)
            first = f"SELECT seq FROM {table} {order} LIMIT 1"
            drop = f"DELETE FROM {table} WHERE seq = ({first}) RETURNING {kind}"
            while db.execute(used).fetchone()[0] > min(allowed, self._max_bytes):
                if not (dropped := db.execute(drop).fetchall()):
                    break
                _count(db, f"{dropped[0][0]}s_dropped")


def _findable(db: sqlite_utils.Database, table: str, record: R, seq: int) -> R:
    """The record, if its id leads back to its row.

    One whose id does not could never be settled, and would be sent for ever.
    """
    if db.execute(f"SELECT seq FROM {table} WHERE id = ?", [record.id]).fetchone() != (seq,):
        raise wire.BadMessage(f"the record {record.id} is garbled")
    return record


def _replace_question(db: sqlite3.Connection, question: wire.Question) -> bool:
    """Rewrite a question in its place in the queue. False means that it is not stored."""
    # Not an UPDATE, which the triggers that count the store's bytes do not see.
    delete = "DELETE FROM questions WHERE id = ? RETURNING seq, id, boot, t"
    rows = db.execute(delete, [question.id]).fetchall()
    for row in rows:
        db.execute(
            "INSERT INTO questions (seq, id, boot, t, body) VALUES (?, ?, ?, ?, ?)",
            [*row, wire.pack(question)],
        )
    return bool(rows)


def _drop_sent(db: sqlite_utils.Database, kept: float, most: int = -1) -> None:
    """Delete the oldest copies of sent records, beyond the number that is `kept`."""
    old = f"seq <= (SELECT max(seq) FROM sent) - ? AND {NOT_AN_ERASURE}"
    oldest = f"SELECT seq FROM sent WHERE {old} ORDER BY seq LIMIT ?"
    db.execute(f"DELETE FROM sent WHERE seq IN ({oldest})", [kept, most])


def _count(db: sqlite_utils.Database, name: str, more: int = 1) -> None:
    db.execute(
        "INSERT INTO counts VALUES (?, ?) ON CONFLICT DO UPDATE SET value = value + excluded.value",
        [name, more],
    )
