"""Which change "undo that" means. Each function blocks."""

import time

from cloud_bridge.core.turn_record import THAT_S, FeedbackResult, TurnRecord
from cloud_bridge.intents.files import parse_undo
from cloud_bridge.storage.wearers import Wearer
from saccade.errors import SaccadeError


def undo_last(wearer: Wearer, turn: TurnRecord) -> None:
    """The turn is stored with its effect, or one that is sent again would undo more."""
    since = turn.asked_at - THAT_S if parse_undo(turn.question) == "that" else 0
    deeds = [deed for deed in wearer.workspace.change_sets() if deed.at <= turn.asked_at]
    deed = max(deeds, key=lambda deed: deed.at, default=None)
    tried = (e for e in reversed(wearer.turns.latest(20)) if e.asked_at <= turn.asked_at)
    last = next((e for e in tried if e.permission in ("add", "change") or e.undoes), None)
    with wearer.database.write():
        if since and last and last.permission and not last.changed and last.asked_at >= since:
            noted = FeedbackResult(kind="undo", about=last.id, said="That request changed nothing.")
        elif deed and deed.at >= since:
            wearer.workspace.undo(deed, turn.id)
            noted = FeedbackResult(
                kind="undo", about=deed.id, said=f"I have undone: {deed.request[:400]}"
            )
        else:
            older = ' For something older, say "undo the last change".' * bool(deed)
            noted = FeedbackResult(kind="undo", said=f"I have nothing to undo.{older}")
        turn.feedback, turn.told_at = noted, time.time()
        wearer.turns.add(turn)
    wearer.workspace.settle()


def refuse_if_undone(wearer: Wearer, turn: TurnRecord) -> None:
    """A new turn goes up ahead of those that waited for the link, so "undo that" may be first.

    It then meant this request, and what it took back in its place is put back.
    """
    after = wearer.turns.following(turn, THAT_S)
    if turn.permission == "read" or not (after and after.undoes):
        return
    said = "You told me to undo that, so I have not done it."
    if deed := wearer.workspace.redo(after.id):
        wearer.workspace.settle()
        said += f" I have put back: {deed.request[:400]}"
    raise SaccadeError("it was undone before it arrived", said)
