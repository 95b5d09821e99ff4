"""The time of a search over a day and over a week, both made of one index's entries repeated."""

import time
from collections.abc import Sequence
from contextlib import closing
from itertools import cycle
from pathlib import Path
from statistics import median

import numpy as np

from cloud_bridge.intents.search import parse_search
from cloud_bridge.models.embedding import Embedder
from cloud_bridge.retrieval.describers import CaptionDescriber, Describer
from cloud_bridge.retrieval.search import IndexSearch
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage.index import IndexEntry
from cloud_bridge.storage.wearers import Wearer
from saccade import wire
from saccade.errors import SaccadeError

KEYFRAMES_A_DAY = 8600  # twelve hours at the gate's rate
_EVERY_S = 10


def time_search(
    source: Wearer, local: Describer, questions: Sequence[str], scratch: Path
) -> dict[str, dict[str, float]]:
    """Time both kinds of index.

    The questions stand in for captions, so every search has matches.
    """
    with source.database.read() as db:
        rows = db.execute(
            """SELECT vector, coalesce(words, ''), view FROM entries JOIN keyframes USING (id)
            LEFT JOIN entry_words ON entry_words.rowid = seq"""
        ).fetchall()
    embed, descriptors = Embedder().embed, [descriptor for *_, descriptor in rows]
    embedded = [IndexEntry(np.frombuffer(v, np.int8).astype(np.float32), w) for v, w, _ in rows]
    captioned = [IndexEntry(embed(question), question) for question in questions]
    kinds = (("embeddings", local, embedded), ("captions", CaptionDescriber(embed), captioned))
    results = {}
    for name, describer, entries in kinds:
        times = {}
        for length, days in (("day", 1), ("week", 7)):
            with closing(Wearer(scratch / f"{name}-{length}.db", StorageSettings())) as wearer:
                end = _fill(wearer, describer.space, entries, descriptors, days)
                times[length] = _milliseconds(wearer, IndexSearch(describer), questions, end)
        for row, pick in ((name, median), (f"{name}, first after a start", lambda each: each[0])):
            day, week = pick(times["day"]), pick(times["week"])
            results[row] = {"day_ms": day, "week_ms": week, "ratio": week / day}
    return results


def _fill(
    wearer: Wearer, space: str, entries: list[IndexEntry], descriptors: list[bytes], days: int
) -> float:
    """Store this many days of keyframes, and return the time at which they end."""
    start, count = wire.DeviceTime(boot="b", t=0), days * KEYFRAMES_A_DAY
    wearer.timeline.anchor(start, 0)
    times = {str(n): wire.DeviceTime(boot="b", t=n * _EVERY_S) for n in range(count)}
    keyframes = [wire.Keyframe(id=id, at=at, novelty=0, picture=b"") for id, at in times.items()]
    wearer.timeline.add("b", start, keyframes, dict(zip(times, cycle(descriptors))))
    wearer.index.add(space, dict(zip(times, cycle(entries))))
    return count * _EVERY_S


def _milliseconds(
    wearer: Wearer, search: IndexSearch, questions: Sequence[str], now: float
) -> list[float]:
    times = []
    for question in questions:
        started = time.perf_counter()
        if parsed := parse_search(question, now, None):
            search.find(wearer, parsed, now, 4)
            times.append(1000 * (time.perf_counter() - started))
    if not times:
        raise SaccadeError("none of the questions is about the past")
    return times
