"""The erasure of a wearer's data: a time range, one memory, or everything."""

import json
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import sqlite_utils

from cloud_bridge.core.times import DAY_S, Moment
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.seeds import seed_bank
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage.erasures import covers, owner_erasure
from cloud_bridge.storage.memories import Memory
from cloud_bridge.storage.turns import ASKED_AT
from cloud_bridge.storage.wearers import Wearer
from saccade.errors import SaccadeError
from saccade.skills.bank import Bank
from saccade.wire import DeviceTime, Erasure

_AMONG = "IN (SELECT value FROM json_each(?))"


def erase(wearer: Wearer, erasure: Erasure) -> None:
    """Erase a time range, also from the copies that a restore has set aside.

    It may be done again.
    """
    _everywhere(wearer, partial(_erase, erasure=erasure))


def delete(wearer: Wearer, start: float, end: float) -> None:
    """Erase a time range for the owner. The glasses are told of it with their next receipt."""
    erasure = owner_erasure(start, min(end, time.time()))
    _everywhere(wearer, partial(_delete, erasure=erasure, whole=False))


def delete_everything(wearer: Wearer) -> None:
    """Erase every table but those declared as never erased, and all files. Gate settings stay."""
    _everywhere(wearer, partial(_delete, erasure=owner_erasure(0, time.time()), whole=True))


def _everywhere(wearer: Wearer, remove: Callable[[Wearer], None]) -> None:
    remove(wearer)
    path = wearer.database.path
    for copy in path.parent.parent.glob(f"replaced-*/wearers/{path.name}"):
        try:
            with closing(replaced := Wearer(copy, StorageSettings())):
                remove(replaced)
        except (SaccadeError, sqlite3.DatabaseError):
            for file in copy.parent.glob(f"{path.name}*"):
                file.unlink()


def reapply_erasures(before: Path, restored: Path) -> None:
    """Apply to each restored wearer the erasures of the data that it replaces."""
    for path in restored.glob("wearers/*.db"):
        erasures, deletions = [], {}
        if (old := before / "wearers" / path.name).exists():
            with (
                suppress(SaccadeError, sqlite3.DatabaseError),
                closing(Wearer(old, StorageSettings())) as wearer,
            ):
                erasures, deletions = wearer.erasures.all(), wearer.erasures.deletions()
        with closing(Wearer(path, StorageSettings())) as wearer:
            known = wearer.erasures.all()
            for erasure in (each for each in erasures if each not in known):
                if erasure.id in deletions:
                    _delete(wearer, erasure, deletions[erasure.id])
                else:
                    _erase(wearer, erasure)


def _delete(wearer: Wearer, erasure: Erasure, whole: bool) -> None:
    with wearer.database.write() as db:
        wearer.erasures.add_deletion(erasure, whole)
        if whole:
            gate = wearer.bank().gate
            for table in (table for store in wearer.stores for table in store.tables):
                if table.erased != "never":
                    db.execute(f"DELETE FROM {table.name}")
            wearer.set_bank(Bank(seed_bank().skills.values(), gate), "the seed skills")
            for folder in filter(Path.exists, (wearer.workspace.folder.root, wearer.evolution)):
                shutil.rmtree(folder)
    _erase(wearer, erasure)


def _erase(wearer: Wearer, erasure: Erasure) -> None:
    with wearer.database.write() as db:
        wearer.erasures.add(erasure)
        frames = wearer.timeline.remove(erasure.spans, erasure.utc, partial(covers, erasure))
        start, end = erasure.utc or (0, 0)
        told = {memory.id for memory in wearer.memories.all() if start <= memory.at <= end}
        turns = _turns_that_know(db, erasure, frames | told)
        about = {turn.feedback.about for turn in turns.values() if turn.feedback}
        for memory in wearer.memories.all():
            if memory.id in told or memory.id in turns or memory.id in about:
                erase_memory(wearer, memory)
        then = (e for e in turns.values() if covers(erasure, e.at, Moment(e.asked_at, e.dated)))
        wearer.workspace.erase({turn.id for turn in then})
        if drop_turns(db, turns):  # view evolution may have shown it
            shutil.rmtree(wearer.evolution, ignore_errors=True)
        wearer.proposals.drop_written_from(set(turns))
        # Deleted words stay in the full-text index until its pieces are merged.
        db.execute("INSERT INTO entry_words (entry_words) VALUES ('optimize')")
    wearer.index.drop_cache()
    wearer.memories.load()
    wearer.database.scrub()


def _turns_that_know(
    db: sqlite_utils.Database, erasure: Erasure, gone: set[str]
) -> dict[str, TurnRecord]:
    """The turns in the erased time, and later ones that used its pictures or its memories."""
    since = erasure.utc[0] - DAY_S if erasure.utc else 0
    rows = db.execute(f"SELECT exchange FROM answers WHERE {ASKED_AT} >= ? ORDER BY seq", [since])
    records = [TurnRecord.model_validate_json(text) for (text,) in rows]
    turns = {e.id: e for e in records if covers(erasure, e.at, Moment(e.asked_at, e.dated))}
    erased = gone | turns.keys()
    for each in records:
        used = [*each.pictures, *(each.answer.memories if each.answer else [])]
        if erased.intersection([*used, each.feedback and each.feedback.about]):
            turns[each.id] = each
    return {id: each for id, each in turns.items() if id != erasure.id}


def drop_turns(db: sqlite_utils.Database, ids: Iterable[str]) -> bool:
    """Delete these turns and their cases, and return whether any had been judged."""
    among = [json.dumps([*ids])]
    db.execute(f"DELETE FROM answers WHERE id {_AMONG}", among)
    verdicts = db.execute(f"DELETE FROM cases WHERE id {_AMONG} RETURNING verdict", among)
    return any(verdict for (verdict,) in verdicts.fetchall())


def erase_if_overtaken(wearer: Wearer, turn: TurnRecord, erasures_then: int) -> None:
    """Erase a turn that has just ended, if it or what it used was erased while it ran."""
    moment = Moment(turn.asked_at, turn.dated)
    for erasure in wearer.erasures.all():
        if erasure.id != turn.id and covers(erasure, turn.at, moment):
            erase(wearer, erasure)
    if wearer.erasures.additions == erasures_then:
        return
    pictures, memories = {*turn.pictures} - {turn.id}, turn.answer.memories if turn.answer else []
    if not all([*map(wearer.timeline.picture, pictures), *map(wearer.memories.get, memories)]):
        with wearer.database.write() as db:
            drop_turns(db, [turn.id])
        wearer.database.scrub()


def is_erased(wearer: Wearer) -> Callable[[DeviceTime, Moment], bool]:
    erasures = wearer.erasures.all()
    return lambda at, moment: any(covers(erasure, at, moment) for erasure in erasures)


def erase_memory(wearer: Wearer, memory: Memory) -> None:
    """Erase a memory. Its answer is unjudged again, so that no skill is written from it either."""
    with wearer.database.write():
        wearer.memories.remove(memory.id)
        wearer.turns.close_conversation()  # the last turns may repeat it
        if case := wearer.cases.get(memory.id):
            wearer.cases.judge(case, None, [], case.judged_at)
    if case:  # its picture may be in what a run of view evolution left
        for pattern in ("*/report.html", "*/journal.db*"):
            for path in wearer.evolution.glob(pattern):
                path.unlink(missing_ok=True)
