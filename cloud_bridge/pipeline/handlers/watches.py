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
from saccade.wording import joined


async def set_watch(turn: Turn, ask: wire.Ask, said: str, watcher: Watcher) -> None:
    record, store, specialists = turn.record, turn.wearer.watches, watcher.specialists
    if not ask.takes_announcements:
        raise SaccadeError("the glasses take no announcements", response("no_such_command"))
    words = await asyncio.to_thread(read_watch, shared_grammar(), said)
    if not (target := words.target) or not specialists.settings.enabled:
        record.response = response("watching_is_off" if target else words.refusal)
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
    _list(turn, watches := await asyncio.to_thread(turn.wearer.watches.all))
    if watches and ask.question.paused:
        turn.record.response += f" {response('watch_paused')}"


async def cancel_watches(turn: Turn, about: str, quietly: bool = False) -> None:
    """Cancel those that some words are about. If `quietly`, there need be none."""
    watches, words = await asyncio.to_thread(turn.wearer.watches.all), key_words(about)
    if meant := [each for each in watches if words and _is_about(each, words)]:
        named = [each for each in meant if key_words(each.target.name) == words]
        await _cancel(turn, named or meant)  # "my car" is not "my car keys"
    elif not quietly:
        _list(turn, watches, opening=[response("no_such_watch")] if watches else [])


async def cancel_newest(turn: Turn, every: bool) -> None:
    if watches := await asyncio.to_thread(turn.wearer.watches.all):
        await _cancel(turn, watches if every else watches[-1:])
    else:
        _list(turn, watches)


async def include_errands(turn: Turn, words: ReminderWords) -> None:
    """Take a request about reminders to those that wait for a sighting, which the glasses lack."""
    names_a_timed_one = words.old_times or words.latest or words.turn
    is_general = words.kind in (None, "reminder") and not names_a_timed_one
    if not (is_general and words.action in ("list", "cancel", "stop")):
        return
    watches = await asyncio.to_thread(turn.wearer.watches.all)
    if not (meant := [each for each in watches if each.errand and _is_about(each, words.words)]):
        return
    timed = await asyncio.to_thread(turn.wearer.reminders.all)
    if not any({*words.words} <= {*key_words(each.label)} for _, each in timed) and words.words:
        turn.record.command = None  # or the glasses would first say that they have no such thing
    if words.action != "list" and (words.words or words.all):
        await _cancel(turn, meant)
    else:
        _list(turn, meant)


def _is_about(watch: StandingWatch, words: Sequence[str]) -> bool:
    return {*words} <= {*key_words(f"{_called(watch)} {watch.errand}")}


async def _cancel(turn: Turn, watches: Sequence[StandingWatch]) -> None:
    _respond(turn, watches, response("watch_cancelled", things=joined([*map(_called, watches)])))
    await turn.commit(lambda: turn.wearer.watches.remove([each.id for each in watches]))


def _list(turn: Turn, watches: Sequence[StandingWatch], opening: Sequence[str] = ()) -> None:
    things = [
        f"{_called(w)}, to remind you {w.errand}" if w.errand else _called(w) for w in watches
    ]
    listed = response("watching_for", things=joined(things)) if things else response("no_watches")
    _respond(turn, watches, " ".join([*opening, listed]))


def _respond(turn: Turn, watches: Sequence[StandingWatch], words: str) -> None:
    """The watches go on the record as its sources, so that an erasure of one takes these words."""
    turn.record.pictures = turn.record.sources = [each.id for each in watches]
    turn.record.response = words


def _called(watch: StandingWatch) -> str:
    target = watch.target
    return response("the_text", text=target.name) if target.is_text else target.called
