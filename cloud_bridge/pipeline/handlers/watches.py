"""The handler that sets, lists and cancels standing watches."""

import asyncio
import time
from collections.abc import Sequence

from cloud_bridge.announcing.watcher import MAX_WATCHES, WATCH_S, Watcher
from cloud_bridge.core.watch import StandingWatch
from cloud_bridge.core.words import key_words
from cloud_bridge.intents.grammar import shared_grammar
from cloud_bridge.intents.reminders import ReminderWords
from cloud_bridge.intents.responses import response
from cloud_bridge.intents.watches import read_watch
from cloud_bridge.pipeline.turn import Turn
from saccade import wire
from saccade.errors import SaccadeError
from saccade.reminders import joined


async def set_watch(turn: Turn, ask: wire.Ask, said: str, watcher: Watcher) -> None:
    record, store, specialists = turn.record, turn.wearer.watches, watcher.specialists
    if not ask.takes_announcements:
        raise SaccadeError("the glasses take no announcements", response("no_such_command"))
    words = await asyncio.to_thread(read_watch, shared_grammar(), said)
    if not (target := words.target) or not specialists.settings.enabled:
        record.response = response("watching_is_off" if target else "watch_what")
        return
    await asyncio.to_thread(
        (specialists.reader if target.is_text else specialists.detector).require
    )
    watch = StandingWatch(
        id=record.id,
        at=ask.question.at,
        utc=record.asked_at,
        certain=record.dated,
        expires=time.time() + WATCH_S,
        target=target,
        errand=words.errand,
    )
    warnings = {"watch_paused": ask.question.paused, "watch_undisturbed": ask.do_not_disturb}

    def add() -> None:
        others = store.all()
        same = [e.id for e in others if (e.target.name, e.errand) == (target.name, watch.errand)]
        if len(others) - len(same) >= MAX_WATCHES:
            record.response = response("too_many_watches", most=str(MAX_WATCHES))
            return
        store.remove(same)
        store.add(watch)
        name = "watch_set_errand" if watch.errand else "watch_set"
        sentences = [response(name, thing=_called(watch), errand=watch.errand)]
        record.response = " ".join([*sentences, *(response(n) for n in warnings if warnings[n])])

    await turn.commit(add)
    watcher.woken.set()


async def list_watches(turn: Turn, ask: wire.Ask) -> None:
    watches = await asyncio.to_thread(turn.wearer.watches.all)
    paused = [response("watch_paused")] if watches and ask.question.paused else []
    turn.record.response = " ".join([_listed(watches), *paused])


async def cancel_watches(turn: Turn, about: str, quietly: bool = False) -> None:
    """Cancel those that some words are about, which with none is all. If `quietly`, none may be."""
    record, store, words = turn.record, turn.wearer.watches, set(key_words(about))
    watches = await asyncio.to_thread(store.all)
    meant = [each for each in watches if words <= set(key_words(f"{_called(each)} {each.errand}"))]
    if meant:
        await _cancel(turn, meant)
    elif not quietly:
        no_such = [response("no_such_watch")] if watches else []
        record.response = " ".join([*no_such, _listed(watches)])


async def cancel_latest_watch(turn: Turn) -> None:
    if watches := await asyncio.to_thread(turn.wearer.watches.all):
        await _cancel(turn, watches[-1:])
    else:
        turn.record.response = _listed(watches)


async def include_errands(turn: Turn, words: ReminderWords) -> None:
    """Take a request about reminders to those that wait for a sighting, which the glasses lack."""
    if words.kind not in (None, "reminder") or words.action not in ("list", "cancel", "stop"):
        return
    watches = await asyncio.to_thread(turn.wearer.watches.all)
    meant = [
        w
        for w in watches
        if w.errand and {*words.words} <= {*key_words(f"{_called(w)} {w.errand}")}
    ]
    if not meant or words.old_times or words.latest:
        return
    if words.words:
        turn.record.command = None
    if words.action != "list" and (words.words or words.all):
        await _cancel(turn, meant)
    else:
        turn.record.response = _listed(meant)


async def _cancel(turn: Turn, watches: Sequence[StandingWatch]) -> None:
    turn.record.response = response("watch_cancelled", things=joined([*map(_called, watches)]))
    await turn.commit(lambda: turn.wearer.watches.remove([each.id for each in watches]))


def _listed(watches: Sequence[StandingWatch]) -> str:
    things = [
        f"{_called(w)}, to remind you {w.errand}" if w.errand else _called(w) for w in watches
    ]
    return response("watching_for", things=joined(things)) if things else response("no_watches")


def _called(watch: StandingWatch) -> str:
    target = watch.target
    return response("the_text", text=target.name) if target.is_text else target.called
