"""The device's boots, by which a time range is found on a board that knows no date."""

import sqlite3
from collections.abc import Mapping

from device.storage.schema import ERASABLE
from saccade.wire import MAX_SPANS, BootSpan, DeviceTime, Erasure

_KEPT = 1000
_CLOCK_ERROR_S = 60
_END_OF_BOOT = 1e10


def note(db: sqlite3.Connection, boot: str, started: float | None = None) -> None:
    """Record a boot, and when it began in UTC if that is news."""
    db.execute("INSERT OR IGNORE INTO boots (boot) VALUES (?)", [boot])
    db.execute(
        """UPDATE boots SET started = ?1
        WHERE boot = ?2 AND ?1 IS NOT NULL AND (started IS NULL OR abs(started - ?1) > ?3)""",
        [started, boot, _CLOCK_ERROR_S],
    )
    db.execute("DELETE FROM boots WHERE seq <= (SELECT max(seq) FROM boots) - ?", [_KEPT])


def set_dates(db: sqlite3.Connection, dates: Mapping[str, float]) -> None:
    """Take the bridge's own dates, so that an erasure ends at the same record on both sides."""
    db.executemany("UPDATE boots SET started = ?2 WHERE boot = ?1", dates.items())


def undated(db: sqlite3.Connection) -> list[str]:
    """The latest boots that have records and no date."""
    held = " OR ".join(f"EXISTS (SELECT 1 FROM {name} WHERE boot = b.boot)" for name in ERASABLE)
    query = f"SELECT boot FROM boots b WHERE started IS NULL AND ({held}) ORDER BY seq DESC LIMIT ?"
    return [boot for (boot,) in db.execute(query, [MAX_SPANS])]


def with_earlier_boots(db: sqlite3.Connection, erasure: Erasure) -> Erasure:
    """An erasure that was spoken to these glasses, with its spans in the boots before its own.

    Where it is not known how long the power was off, it is taken to have been no time.
    """
    if len(erasure.spans) > 1:
        return erasure
    spans, left = [*erasure.spans], -erasure.spans[0].start
    for boot, started, length in _before(db, erasure.at.boot):
        if left <= 0 or len(spans) == MAX_SPANS:
            break
        start = erasure.utc[0] - started if erasure.utc and started is not None else length - left
        spans.append(BootSpan(boot=boot, start=start, end=_END_OF_BOOT))
        left -= length
    return erasure.model_copy(update={"spans": spans})


def spans_of(db: sqlite3.Connection, erasure: Erasure) -> list[BootSpan]:
    """The spans that an erasure covers: its own, and its time in UTC in each other boot.

    For the owner's, as on the bridge, an undated boot counts as the start of the next dated one.
    """
    spans, next_began = [] if erasure.by_owner else [*erasure.spans], None
    if not erasure.utc:
        return spans
    start, end = erasure.utc
    others = "SELECT boot, started FROM boots WHERE boot != ? ORDER BY seq DESC"
    for boot, started in db.execute(others, [erasure.at.boot]).fetchall():
        if started is not None:
            spans.append(BootSpan(boot=boot, start=start - started, end=end - started))
            next_began = started
        elif erasure.by_owner and next_began is not None and start <= next_began <= end:
            spans.append(BootSpan(boot=boot, start=0, end=_END_OF_BOOT))
    return [span for span in spans if span.end >= 0]


def spans_older_than(
    db: sqlite3.Connection,
    age_s: float,
    now: DeviceTime,
    booted_utc: float | None,
    steady_since: float,
) -> list[BootSpan]:
    """The spans that are surely older than `age_s`. Dates are believed from `steady_since` on."""
    spans, since_start = [BootSpan(boot=now.boot, start=0, end=now.t - age_s)], now.t
    for boot, started, length in _before(db, now.boot):
        since_start += length
        if started is not None and booted_utc is not None:
            since_start = max(since_start, booted_utc + now.t - max(started, steady_since))
        spans.append(BootSpan(boot=boot, start=0, end=since_start - age_s))
    return spans


def _before(db: sqlite3.Connection, boot: str) -> list[tuple[str, float | None, float]]:
    """The earlier boots, latest first, each with its start in UTC and its last record's time."""
    lasts = ", ".join(
        f"coalesce((SELECT max(t) FROM {table} WHERE boot = boots.boot), 0)" for table in ERASABLE
    )
    return db.execute(
        f"""SELECT boot, started, max({lasts}) FROM boots
        WHERE seq < (SELECT seq FROM boots WHERE boot = ?) ORDER BY seq DESC""",
        [boot],
    ).fetchall()
