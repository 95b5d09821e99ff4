"""The intent stage of a turn: the recogniser, given the state of the conversation."""

import re
from dataclasses import dataclass
from typing import Literal

from cloud_bridge.core.intent import DialogueState, Intent, Subject
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.recognizer import IntentRecognizer
from cloud_bridge.intents.reminder_replies import NAMING_ACTIONS, SETTING_ACTIONS
from cloud_bridge.storage.wearers import Wearer

_JUST_S = 60
_UNSURE = re.compile(
    r"\b(?:can.t|cannot|don.t know|not sure|unable|unclear|unknown|not possible)", re.I
)


@dataclass(frozen=True)
class Understanding:
    """What a turn meant, and the turns shortly before it in whose light it was read.

    `subject` is what its question is about, if it has one.
    """

    intent: Intent
    subject: Subject
    history: list[TurnRecord]


def understand(
    recognizer: IntentRecognizer,
    wearer: Wearer,
    device: str,
    text: str,
    asked_at: float,
    after_unasked: bool,
) -> Understanding:
    """Recognise the intent of a transcript. It blocks, and changes nothing."""
    history = wearer.turns.leading_to(device, asked_at)
    state = DialogueState()
    if history:
        last = history[-1]
        could_not_tell = last.answer and not last.reading and _UNSURE.search(last.answer.text)
        awaited = last.awaits or ("answer" if could_not_tell else None)
        is_just = asked_at - last.asked_at < _JUST_S and not after_unasked
        state = DialogueState(
            awaited,
            last.permission,
            changed=bool(last.changed),
            just_set=_set_by(wearer, last) if is_just else None,
            interrupted=after_unasked,
            just_named=is_just and last.reminder_action in NAMING_ACTIONS,
            about_the_home=is_just and last.kind == "home" and bool(last.calls),
        )
    intent = recognizer.recognize(text, state)
    asks = intent.kind in ("ask", "files") or intent.question
    subject = recognizer.subject(intent.question or text) if asks else Subject("other")
    return Understanding(intent, subject, history)


def _set_by(wearer: Wearer, turn: TurnRecord) -> Literal["reminder", "watch"] | None:
    if turn.reminder_action:
        return "reminder" if turn.reminder_action in SETTING_ACTIONS else None
    is_watch = turn.kind == "reminder" and any(each.id == turn.id for each in wearer.watches.all())
    return "watch" if is_watch else None
