"""Redaction: taking out of a later turn what it had from an erased time, and leaving the rest."""

from collections.abc import Set
from dataclasses import dataclass, replace
from itertools import groupby

from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.core.words import key_words

DELETED = "(Deleted.)"


@dataclass(frozen=True)
class Redaction:
    """A turn as it is `before`, and `after` it has lost some pictures or sentences."""

    before: TurnRecord
    after: TurnRecord

    @property
    def pictures(self) -> set[str]:
        return {*self.before.pictures} - {*self.after.pictures}

    @property
    def sentences(self) -> list[str]:
        return [each for each in self.before.sentences if each not in self.after.sentences]


def redact(turn: TurnRecord, pictures: Set[str], words: Set[str] | None) -> Redaction:
    """Take out erased `pictures`, and each sentence that repeats any of the erased key `words`.

    All that was said goes if it was about those pictures, or if the words are not known.
    """
    answer, feedback = turn.answer, turn.feedback
    frames = answer.frames if answer else []
    about_them = any(id in pictures for id in turn.sources) or (frames and {*frames} <= pictures)
    erased = None if about_them or words is None else words - {*key_words(turn.question)}

    def cleaned(said: str) -> str:
        stays = not said or (erased is not None and erased.isdisjoint(key_words(said)))
        return said if stays else DELETED

    def without(ids: list[str]) -> list[str]:
        return [id for id in ids if id not in pictures]

    if answer:
        runs = groupby(map(cleaned, answer.sentences))
        sentences = [each for text, run in runs for each in ([text] if text == DELETED else run)]
        answer = answer.model_copy(update={"sentences": sentences, "frames": without(frames)})
    if (command := turn.command) and (request := command.request):
        request = request.model_copy(update={"label": cleaned(request.label)})
        command = command.model_copy(update={"request": request})
    changes = {
        "command": command,
        "pictures": without(turn.pictures),
        "sources": without(turn.sources),
        "answer": answer,
        "feedback": feedback and replace(feedback, said=cleaned(feedback.said)),
        "response": cleaned(turn.response),
        "calls": [
            replace(each, arguments=cleaned(each.arguments), result=cleaned(each.result))
            for each in turn.calls
        ],
        "reading": None if turn.reading and turn.reading.picture in pictures else turn.reading,
    }
    return Redaction(turn, turn.model_copy(update=changes))
