"""Erasure and retention: finding a time range across boots, on a board that knows no date."""

import sqlite3

import sqlite_utils

from device.storage.schema import TABLES, Erasable
from saccade.wire import MAX_SPANS, BootSpan, Deletion, DeviceTime, Erasure

_ERASABLE = {name: table for name, table in TABLES.items() if isinstance(table, Erasable)}
_BOOTS_KEPT = 1000
_CLOCK_ERROR_S = 60


def delete(db: sqlite3.Connection, spans: list[BootSpan], expiring: bool = False) -> int:
    """Delete the spans from each erasable table, or each that expires, and count the rows."""
    ranges, count = [(span.boot, span.start, span.end) for span in spans], 0
    for name, table in _ERASABLE.items():
        if table.expires or not expiring:
            statement = f"DELETE FROM {name} WHERE boot = ? AND t BETWEEN ? AND ? AND {table.rows}"
            count += db.executemany(statement, ranges).rowcount
    return count


def spans_of_erasure(db: sqlite_utils.Database, erasure: Erasure) -> list[BootSpan]:
    """The spans that an erasure covers, in its own boot and those before it.

    Where it is not known how long the power was off, it is taken to have been no time.
    """
    spans, left = erasure.spans[:1], -erasure.spans[0].start
    for boot, started, length in _boots_before(db, erasure.at.boot):
        if left <= 0 or len(spans) == MAX_SPANS:
            break
        dated = erasure.utc[0] - started if erasure.utc and started is not None else None
        spans.append(BootSpan(boot=boot, start=length - left if dated is None else dated, end=1e10))
        left -= length
    return spans


def spans_of_deletion(
    db: sqlite_utils.Database, deletion: Deletion, now: DeviceTime, booted_utc: float
) -> list[BootSpan]:
    """The spans that a time range in UTC covers.

    As on the bridge, a boot with no date counts as the start of the next dated one.
    """
    spans, next_began = [], booted_utc
    for boot, started, length in [(now.boot, booted_utc, now.t), *_boots_before(db, now.boot)]:
        if started is not None:
            spans.append(
                BootSpan(boot=boot, start=deletion.start - started, end=deletion.end - started)
            )
            next_began = started
        elif deletion.start <= next_began <= deletion.end:
            spans.append(BootSpan(boot=boot, start=0, end=length))
    return spans


def spans_older_than(
    db: sqlite_utils.Database, age_s: float, now: DeviceTime, booted_utc: float | None
) -> list[BootSpan]:
    """The spans that are surely older than `age_s`.

    It also records this boot, and when it began if that is known.
    """
    db.execute("INSERT OR IGNORE INTO boots (boot) VALUES (?)", [now.boot])
    db.execute(
        """UPDATE boots SET started = ?1
        WHERE boot = ?2 AND (started IS NULL OR abs(started - ?1) > ?3)""",
        [booted_utc, now.boot, _CLOCK_ERROR_S],
    )
    spans, since_start = [BootSpan(boot=now.boot, start=0, end=now.t - age_s)], now.t
    for boot, started, length in _boots_before(db, now.boot):
        since_start += length
        if started is not None and booted_utc is not None:
            since_start = max(since_start, booted_utc + now.t - started)
        spans.append(BootSpan(boot=boot, start=0, end=since_start - age_s))
    db.execute("DELETE FROM boots WHERE seq <= (SELECT max(seq) FROM boots) - ?", [_BOOTS_KEPT])
    return spans


def _boots_before(db: sqlite_utils.Database, boot: str) -> list[tuple[str, float | None, float]]:
    """The earlier boots, latest first, each with its start in UTC and its last record's time."""
    lasts = ", ".join(
        f"coalesce((SELECT max(t) FROM {table} WHERE boot = boots.boot), 0)" for table in _ERASABLE
    )
    return db.execute(
        f"""SELECT boot, started, max({lasts}) FROM boots
        WHERE seq < coalesce((SELECT seq FROM boots WHERE boot = ?), 1e18) ORDER BY seq DESC""",
        [boot],
    ).fetchall()
