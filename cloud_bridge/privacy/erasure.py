"""The erasure of a wearer's data: a time range, one memory, or everything."""

import asyncio
import math
import shutil
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from cloud_bridge.core.times import Moment
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.jobs.scheduler import BackgroundJob
from cloud_bridge.privacy.redaction import Redaction, redact
from cloud_bridge.privacy.scope import Scope, scope_of
from cloud_bridge.seeds import seed_bank
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage.erasures import covers, owner_erasure
from cloud_bridge.storage.memories import Memory
from cloud_bridge.storage.room import renew_reserve, room_to_write
from cloud_bridge.storage.turns import CONVERSATION_S
from cloud_bridge.storage.wearers import Wearer
from saccade.errors import SaccadeError
from saccade.skills.bank import Bank
from saccade.wire import DeviceTime, Erasure

_ALL_TIME = (-1e11, 1e11)  # with whatever a wrong clock has dated
_RETRY_S = 300


def erase(wearer: Wearer, erasure: Erasure) -> None:
    """Erase a time range, also from the copies that a restore has set aside.

    It may be done again.
    """
    _everywhere(wearer, erasure, partial(_erase, erasure=erasure))


def delete(wearer: Wearer, start: float, end: float) -> None:
    """Erase a time range for the owner. The glasses are told of it with their next receipt."""
    apply_deletion(wearer, owner_erasure(start, min(end, time.time())), whole=False)


def scope_of_deletion(wearer: Wearer, start: float, end: float) -> Scope:
    return scope_of(wearer, owner_erasure(start, min(end, time.time())))


def delete_everything(wearer: Wearer) -> None:
    """Erase every table but those declared as never erased, and all files. Gate settings stay."""
    erasure = owner_erasure(0, time.time())
    _everywhere(wearer, erasure, partial(_delete, erasure=erasure, whole=True, until=math.inf))


def apply_deletion(wearer: Wearer, erasure: Erasure, whole: bool) -> None:
    """Carry out one of the owner's deletions, perhaps again. What is newer than it stays."""
    until = erasure.utc[1] if erasure.utc else 0
    _everywhere(wearer, erasure, partial(_delete, erasure=erasure, whole=whole, until=until))


def finish_erasures(wearer: Wearer) -> None:
    """Finish the erasures that a crash or a fault broke off."""
    unfinished = wearer.unfinished_erasures.ids()
    logged = {erasure.id: (erasure, whole) for erasure, whole in _log_of(wearer)}
    for id in unfinished:
        if id in logged:
            _carry_out(wearer, *logged[id])
        else:
            wearer.unfinished_erasures.remove(id)


def erasure_job() -> BackgroundJob:
    async def step(wearer: Wearer) -> None:
        await asyncio.to_thread(renew_reserve, wearer.data)
        await asyncio.to_thread(finish_erasures, wearer)

    return BackgroundJob("erasure", step, _RETRY_S, _RETRY_S)


def _everywhere(wearer: Wearer, erasure: Erasure, remove: Callable[[Wearer], None]) -> None:
    path = wearer.database.path
    with room_to_write(wearer.data):
        remove(wearer)
        for copy in wearer.data.glob(f"replaced-*/wearers/{path.name}"):
            try:
                with closing(replaced := Wearer(copy, StorageSettings())):
                    remove(replaced)
            except (SaccadeError, sqlite3.DatabaseError):
                for file in copy.parent.glob(f"{path.name}*"):
                    file.unlink()
        wearer.unfinished_erasures.remove(erasure.id)


def reapply_erasures(before: Path, restored: Path) -> None:
    """Give each restored wearer the erasures of the data that it replaces, and that data theirs."""
    for path in restored.glob("wearers/*.db"):
        with closing(Wearer(path, StorageSettings())) as wearer:
            logged: list[tuple[Erasure, bool | None]] = []
            if (old := before / "wearers" / path.name).exists():
                with (
                    suppress(SaccadeError, sqlite3.DatabaseError),
                    closing(Wearer(old, StorageSettings())) as replaced,
                ):
                    logged = _log_of(replaced)
                    _catch_up(replaced, _log_of(wearer))
            _catch_up(wearer, logged)


def _log_of(wearer: Wearer) -> list[tuple[Erasure, bool | None]]:
    """Each erasure, and for an owner's deletion whether it was whole."""
    deletions = wearer.erasures.deletions()
    return [(each, deletions.get(each.id)) for each in wearer.erasures.all()]


def _carry_out(wearer: Wearer, erasure: Erasure, whole: bool | None) -> None:
    if whole is None:
        erase(wearer, erasure)
    else:
        apply_deletion(wearer, erasure, whole)


def _catch_up(wearer: Wearer, logged: Sequence[tuple[Erasure, bool | None]]) -> None:
    known = _log_of(wearer)
    for entry in (each for each in logged if each not in known):
        _carry_out(wearer, *entry)
    finish_erasures(wearer)


def _delete(wearer: Wearer, erasure: Erasure, whole: bool, until: float) -> None:
    """A `whole` deletion also takes the files and skills that there were `until` then."""
    with wearer.database.write():
        wearer.erasures.add_deletion(erasure, whole)
        wearer.unfinished_erasures.add(erasure.id)
        if whole:
            wearer.workspace.clear(until)
            shutil.rmtree(wearer.evolution, ignore_errors=True)
            _delete_skills(wearer, until)
    _take_all(wearer, owner_erasure(*_ALL_TIME) if until == math.inf else erasure)


def _delete_skills(wearer: Wearer, until: float) -> None:
    history, bank = wearer.bank_history, wearer.bank()
    if not (versions := [each for each in history.versions() if (each.at or 0) < until]):
        return
    then = history.get(versions[-1].version)
    digests = {skill.digest for skill in then.skills.values()} if then else set()
    newer = {name: skill for name, skill in bank.skills.items() if skill.digest not in digests}
    with wearer.database.write() as db:
        for table in (table for store in wearer.stores for table in store.tables):
            if table.erased == "with everything":
                db.execute(f"DELETE FROM {table.name}")
        skills = {**seed_bank().skills, **newer}
        wearer.set_bank(Bank(skills.values(), bank.gate), "the seed skills")


def _erase(wearer: Wearer, erasure: Erasure) -> None:
    with wearer.database.write():
        wearer.erasures.add(erasure)
        wearer.unfinished_erasures.add(erasure.id)
    _take_all(wearer, erasure)


def _take_all(wearer: Wearer, erasure: Erasure) -> None:
    """Take what an erasure covers, a piece at a time, so that the wearer's questions go between."""
    while True:
        with wearer.database.write():
            if not (piece := scope_of(wearer, erasure, one_piece=True)):
                break
            _take(wearer, piece)
        wearer.database.let_others_in()
    wearer.index.drop_cache()
    wearer.memories.load()
    wearer.database.scrub()


def _take(wearer: Wearer, scope: Scope) -> None:
    turns = [turn.id for turn in scope.turns]
    wearer.timeline.remove(scope.keyframes, scope.revisits)
    wearer.expired_keyframes.remove([*scope.keyframes, *scope.expired])
    for store, ids in scope.dated.items():
        store.remove(ids)
    for memory in scope.memories:
        erase_memory(wearer, memory)
    for correction in scope.corrections:
        wearer.memories.remove_question(correction)
    for redaction in scope.redactions:
        _redact(wearer, redaction)
    if turns:
        wearer.workspace.erase(turns)
    if drop_turns(wearer, [*turns, *scope.cases]):  # view evolution may have shown it
        shutil.rmtree(wearer.evolution, ignore_errors=True)
    for proposal in scope.proposals:
        wearer.proposals.remove(proposal)


def _redact(wearer: Wearer, redaction: Redaction) -> None:
    turn, pictures = redaction.after, redaction.pictures
    stored = wearer.turns.get(turn.id) or turn  # erasing a memory may have closed it meanwhile
    wearer.turns.replace(turn.model_copy(update={"closed": stored.closed}))
    if case := wearer.cases.get(turn.id):
        if pictures:
            wearer.prompt_images.remove(case.id, pictures)
        if any(each.id in pictures for each in wearer.cases.evidence(case.id)[:1]):
            wearer.memories.remove_descriptor(case.id)
        wearer.cases.redact(case, turn.answer.text if turn.answer else "", pictures)
        if case.verdict:
            shutil.rmtree(wearer.evolution, ignore_errors=True)


def drop_turns(wearer: Wearer, ids: Sequence[str]) -> bool:
    """Delete these turns and their cases, and return whether any had been judged."""
    with wearer.database.write():
        wearer.turns.remove(ids)
        return wearer.cases.remove(ids)


def erase_if_overtaken(wearer: Wearer, turn: TurnRecord, erasures_then: int) -> None:
    """Erase or redact a turn that has just ended, if it or what it used was erased while it ran."""
    moment, erasures = Moment(turn.asked_at, turn.dated), wearer.erasures.all()
    for erasure in erasures:
        if erasure.id != turn.id and covers(erasure, turn.at, moment):
            erase(wearer, erasure)
    if not ((meanwhile := wearer.erasures.additions - erasures_then) and turn.answer):
        return
    ranges = [each.utc for each in erasures[-meanwhile:] if each.utc]
    in_history = any(turn.asked_at - CONVERSATION_S <= end for _, end in ranges)
    words_lost = in_history or not all(map(wearer.memories.get, turn.answer.memories))
    others = {*turn.pictures} - {turn.id}
    pictures = {id for id in others if not (wearer.timeline.picture(id) or wearer.turns.get(id))}
    if stored := wearer.turns.get(turn.id):
        with wearer.database.write():
            _redact(wearer, redact(stored, pictures, None if words_lost else set()))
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
