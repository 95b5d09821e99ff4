"""Undo of the agent's changes. Each function blocks."""

import time

from cloud_bridge.core.turn_record import THAT_S, FeedbackResult, TurnRecord
from cloud_bridge.storage.wearers import Wearer
from saccade.errors import SaccadeError


def undo_last(wearer: Wearer, turn: TurnRecord, any_age: bool) -> None:
    """Undo the change that the turn means, and put the result on its record.

    "Undo that" reaches only a recent request; "undo the last change" reaches any.
    """
    since = 0 if any_age else turn.asked_at - THAT_S
    before = [each for each in wearer.workspace.change_sets() if each.at <= turn.asked_at]
    latest = max(before, key=lambda each: each.at, default=None)
    turns = (e for e in reversed(wearer.turns.latest(20)) if e.asked_at <= turn.asked_at)
    last = next((e for e in turns if _is_about_a_change(e)), None)
    if since and last and not (last.undoes or last.changed) and last.asked_at >= since:
        about, said = last.id, "That request changed nothing."
    elif latest and latest.at >= since:
        wearer.workspace.undo(latest, turn.id)
        about, said = latest.id, f"I have undone: {latest.request[:400]}"
    else:
        older = ' For something older, say "undo the last change".' if latest else ""
        about, said = None, f"I have nothing to undo.{older}"
    turn.feedback, turn.told_at = FeedbackResult("undo", said, about), time.time()


def _is_about_a_change(turn: TurnRecord) -> bool:
    return turn.permission in ("add", "change") or turn.awaits == "confirmation" or turn.undoes


def refuse_if_undone(wearer: Wearer, turn: TurnRecord) -> None:
    """Refuse a request whose "undo that" reached the bridge before it did.

    That happens because a new turn goes up ahead of those that waited for the link. The undo then
    took back an older change by mistake, so that change is restored.
    """
    after = wearer.turns.following(turn, THAT_S)
    if turn.permission == "read" or not (after and after.undoes):
        return
    said = "You told me to undo that, so I have not done it."
    if change_set := wearer.workspace.redo(after.id):
        wearer.workspace.flush()
        said += f" I have put back: {change_set.request[:400]}"
    raise SaccadeError("it was undone before it arrived", said)
