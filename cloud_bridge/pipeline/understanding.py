"""The intent stage of a turn: the recogniser, given the state of the conversation."""

import re
from dataclasses import dataclass

from cloud_bridge.core.intent import DialogueState, Intent, Subject
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.recognizer import IntentRecognizer
from cloud_bridge.storage.wearers import Wearer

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
    recognizer: IntentRecognizer, wearer: Wearer, device: str, text: str, asked_at: float
) -> Understanding:
    """Recognise the intent of a transcript. It blocks, and changes nothing."""
    history = wearer.turns.leading_to(device, asked_at)
    state = DialogueState()
    if history:
        last = history[-1]
        could_not_tell = last.answer and not last.reading and _UNSURE.search(last.answer.text)
        awaited = last.awaits or ("answer" if could_not_tell else None)
        state = DialogueState(awaited, last.permission, bool(last.changed))
    intent = recognizer.recognize(text, state)
    asks = intent.kind in ("ask", "files") or intent.question
    subject = recognizer.subject(intent.question or text) if asks else Subject("other")
    return Understanding(intent, subject, history)
