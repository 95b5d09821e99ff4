"""Finding a stretch of time in the store, across boots, on a board that knows no date."""

import sqlite3

import sqlite_utils

from saccade.wire import MAX_SPANS, BootSpan, Deletion, DeviceTime, Erasure

_TABLES = ("outbox", "sent", "originals", "photos", "questions")
_BOOTS_KEPT = 1000
_CLOCK_ERROR_S = 60


def delete(db: sqlite3.Connection, spans: list[BootSpan], questions: bool) -> int:
    """Return how many rows went. An erasure holds nothing private, and outlives any other."""
    count = 0
    for table in _TABLES if questions else _TABLES[:-1]:
        spared = "AND kind != 'erasure'" if table in ("outbox", "sent") else ""
        for span in spans:
            statement = f"DELETE FROM {table} WHERE boot = ? AND t BETWEEN ? AND ? {spared}"
            count += db.execute(statement, [span.boot, span.start, span.end]).rowcount
    return count


def spans_of(db: sqlite_utils.Database, erasure: Erasure) -> list[BootSpan]:
    """Where it is not known how long the power was off, it is taken to have been no time."""
    spans, left = erasure.spans[:1], -erasure.spans[0].start
    for boot, started, length in _boots_before(db, erasure.at.boot):
        if left <= 0 or len(spans) == MAX_SPANS:
            break
        dated = erasure.utc[0] - started if erasure.utc and started is not None else None
        spans.append(BootSpan(boot=boot, start=length - left if dated is None else dated, end=1e10))
        left -= length
    return spans


def during(
    db: sqlite_utils.Database, stretch: Deletion, now: DeviceTime, booted_utc: float
) -> list[BootSpan]:
    """As on the bridge, a boot with no date counts as the start of the next dated one."""
    spans, next_began = [], booted_utc
    for boot, started, length in [(now.boot, booted_utc, now.t), *_boots_before(db, now.boot)]:
        if started is not None:
            spans.append(
                BootSpan(boot=boot, start=stretch.start - started, end=stretch.end - started)
            )
            next_began = started
        elif stretch.start <= next_began <= stretch.end:
            spans.append(BootSpan(boot=boot, start=0, end=length))
    return spans


def older_than(
    db: sqlite_utils.Database, age_s: float, now: DeviceTime, booted_utc: float | None
) -> list[BootSpan]:
    """Only what is surely that old. It also notes this boot, and when it began if that is known."""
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
    """The latest first: each one's id, its start in UTC, and the time of its last record."""
    lasts = ", ".join(
        f"coalesce((SELECT max(t) FROM {table} WHERE boot = boots.boot), 0)" for table in _TABLES
    )
    return db.execute(
        f"""SELECT boot, started, max({lasts}) FROM boots
        WHERE seq < coalesce((SELECT seq FROM boots WHERE boot = ?), 1e18) ORDER BY seq DESC""",
        [boot],
    ).fetchall()
