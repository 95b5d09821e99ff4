"""The record that is stored for each turn."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from cloud_bridge.core.answer import Answer
from cloud_bridge.core.calls import OutsideCall
from cloud_bridge.core.intent import Awaited, Kind, Permission
from cloud_bridge.core.reading import Reading
from saccade.wire import DeviceCommand, DeviceTime, Failed, Heard, Reply, Sentence

THAT_S = 600  # how far back "forget that" reaches past other turns


@dataclass(frozen=True)
class FeedbackResult:
    """What came of feedback or an undo, and what was `said` of it.

    `about` is the id of the answer, fact or change set that it touched.
    """

    kind: Literal["verdict", "remember", "forget", "undo"]
    said: str
    about: str | None = None


class TurnRecord(BaseModel):
    """The stored record of one turn: what was said, and what came of it.

    `told_at` is when the reply began, which for a question that waited is long after. `pictures`
    has the ids of all that were retrieved, of which the model may have seen only some, and
    `sources` those that the answer is known to be about. A request for the agent has a
    `permission`, and names the files that it `changed`. A `closed` turn is left out of the
    conversation history. A `response` is a reply that code made, and the turn `awaits` the wearer's
    own if it asked for something. `reading` is the text that it read or spoke of, and `calls` are
    those to the owner's other systems. An alias is a field's stored key.
    """

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    id: str
    device: str
    asked_at: float
    at: DeviceTime | None = None
    dated: bool = True
    question: str = ""
    transcription_s: float | None = None
    told_at: float | None = None
    pictures: list[str] = []
    sources: list[str] = []
    command: Annotated[DeviceCommand | None, Field(alias="order")] = None
    feedback: Annotated[FeedbackResult | None, Field(alias="noted")] = None
    answer: Answer | None = None
    failure: Failed | None = None
    permission: Annotated[Permission | None, Field(alias="leave")] = None
    changed: list[str] = []
    closed: bool = False
    kind: Kind | None = None
    response: str = ""
    awaits: Awaited | None = None
    reading: Reading | None = None
    calls: list[OutsideCall] = []

    @property
    def undoes(self) -> bool:
        return bool(self.feedback and self.feedback.kind == "undo")

    @property
    def reminder_action(self) -> str | None:
        return self.command.request.action if self.command and self.command.request else None

    @property
    def is_in_history(self) -> bool:
        """Whether a later turn may build on it. The glasses word the reply to a reminder."""
        return bool(self.sentences) or self.kind == "reminder"

    @property
    def awaiting_since(self) -> float:
        """The time from which a reply may follow. One that is asked for late is due from then."""
        return (self.awaits and self.told_at) or self.asked_at

    @property
    def sentences(self) -> list[str]:
        said = [*filter(None, [self.feedback.said if self.feedback else "", self.response])]
        return said + (self.answer.sentences if self.answer else [])

    def replies(self) -> list[Reply]:
        """The replies for a device that sends this turn again, all but the last."""
        no_question = not (self.answer or (self.failure and self.kind in ("ask", "files")))
        heard = Heard(text=self.question, no_question=no_question, command=self.command)
        return [heard, *(Sentence(text=sentence) for sentence in self.sentences)]

    def summary(self) -> str:
        asked = f"{datetime.fromtimestamp(self.asked_at):%Y-%m-%d %H:%M:%S}  {self.question}"
        if self.command:
            return f"{asked}\n  A command for the glasses: {self.command.description}"
        if not (self.answer or self.failure):
            return f"{asked}\n  {' '.join(self.sentences)}"
        if self.answer is None:
            return f"{asked}\n  No answer: {self.failure and self.failure.cause}"
        return f"{asked}\n  {self.answer.text}\n  ({self.answer.accounting()})"
