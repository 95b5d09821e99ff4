"""Undo of the agent's changes. Each function blocks."""

import time

from cloud_bridge.core.turn_record import THAT_S, FeedbackResult, TurnRecord
from cloud_bridge.intents.responses import response
from cloud_bridge.storage.wearers import Wearer
from saccade.errors import SaccadeError
from saccade.wording import joined


def undo_last(wearer: Wearer, turn: TurnRecord, any_age: bool) -> None:
    """Undo the change that the turn means, and put the result on its record.

    "Undo that" reaches only a recent request; "undo the last change" reaches any.
    """
    since = 0 if any_age else turn.asked_at - THAT_S
    before = [each for each in wearer.workspace.change_sets() if each.at <= turn.asked_at]
    latest = max(before, key=lambda each: each.at, default=None)
    turns = (e for e in reversed(wearer.turns.latest(20)) if e.asked_at <= turn.asked_at)
    last = next((e for e in turns if _is_about_a_change(e)), None)
    is_recent = last and last.asked_at >= since and not last.undoes
    lasting = _cannot_undo(last) if last and is_recent else ""
    if last and is_recent and (since or lasting) and not last.changed:
        about, said, lasting = last.id, lasting or "That request changed nothing.", ""
    elif latest and latest.at >= since:
        wearer.workspace.undo(latest, turn.id)
        about, said = latest.id, f"I have undone: {latest.request[:400]}"
    else:
        older = ' For something older, say "undo the last change".' if latest else ""
        about, said = None, f"I have nothing to undo.{older}"
    turn.feedback = FeedbackResult("undo", f"{said} {lasting}".rstrip(), about)
    turn.told_at = time.time()


def _cannot_undo(turn: TurnRecord) -> str:
    """The words for the turn's calls to other systems, which undo does not reach."""
    servers = [*dict.fromkeys(each.server for each in turn.calls if each.may_have_changed)]
    return response("cannot_undo", servers=joined(servers)) if servers else ""


def _is_about_a_change(turn: TurnRecord) -> bool:
    asked = turn.permission in ("add", "change") or turn.awaits == "confirmation"
    return asked or turn.undoes or turn.kind == "home" or any(each.changes for each in turn.calls)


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
