"""The intent stage of a turn: the recogniser, given the state of the conversation."""

import re
from dataclasses import dataclass

from cloud_bridge.core.intent import DialogueState, Intent
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.recognizer import IntentRecognizer
from cloud_bridge.storage.wearers import Wearer

_UNSURE = re.compile(
    r"\b(?:can.t|cannot|don.t know|not sure|unable|unclear|unknown|not possible)", re.I
)


@dataclass(frozen=True)
class Understanding:
    """What a turn meant, and the turns shortly before it in whose light it was read."""

    intent: Intent
    history: list[TurnRecord]


def understand(
    recognizer: IntentRecognizer, wearer: Wearer, device: str, text: str, asked_at: float
) -> Understanding:
    """Recognise the intent of a transcript. It blocks, and changes nothing."""
    history = wearer.turns.leading_to(device, asked_at)
    state = DialogueState()
    if history:
        last = history[-1]
        could_not_tell = last.answer and _UNSURE.search(last.answer.text)
        awaited = last.awaits or ("answer" if could_not_tell else None)
        state = DialogueState(awaited, last.permission, bool(last.changed))
    return Understanding(recognizer.recognize(text, state), history)
