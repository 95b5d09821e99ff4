"""The messages of one turn's conversation socket."""

from typing import Annotated, Literal, get_args

from pydantic import (
    AfterValidator,
    Field,
    RootModel,
    StrictBytes,
)

from saccade.wire.base import (
    MAX_PICTURE_EDGE,
    MAX_SPEECH_S,
    MAX_VIEWS,
    Id,
    Message,
    Text,
    Unknown,
    by_kind,
)
from saccade.wire.records import DeviceTime, Erasure, Question
from saccade.wire.reminders import ReminderRequest

# All that a device knows if it does not list its commands. Never add to these.
FIRST_REPLIES = ("received", "heard", "notice", "sentence", "want", "done", "failed")
FIRST_COMMANDS = (
    *("stop", "repeat", "louder", "quieter", "slower", "faster"),
    *("usage", "pause", "watch", "erase"),
)


def _encloses(box: tuple[float, ...]) -> tuple[float, ...]:
    if not (0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1):
        raise ValueError("a box is x0, y0, x1, y1, from 0 to 1")
    return box


Corners = Annotated[tuple[float, float, float, float], AfterValidator(_encloses)]


class Ask(Message):
    """The message that ends the wearer's speech and asks for a reply.

    It also says what the device can do: whether it `renders` views, `takes_photos` when asked and
    `takes_commands`, and which `commands`. One that lists its commands also skips replies of
    unknown kinds. One that `takes_announcements` says whether it is set to `do_not_disturb`.

    If `streamed`, the speech and the photo are those of the TurnParts before it. With
    `commands_only`, anything but a command is left for the next time that the turn is sent.
    `overlaps` is what the glasses had been saying as the turn began, and `unfinished` the
    last sentence that the wearer cut off, from which a reading goes on. `wearer` is as in a
    DeviceStatus. `replaces` is as in a TurnPart.
    """

    kind: Literal["ask"] = "ask"
    now: DeviceTime
    question: Question
    renders: bool = False
    takes_photos: bool = False
    takes_commands: Annotated[bool, Field(alias="obeys")] = False
    takes_announcements: bool = False
    do_not_disturb: bool = False
    streamed: bool = False
    commands_only: Annotated[bool, Field(alias="screened")] = False
    overlaps: Text = ""
    unfinished: Text = ""
    commands: list[Text] | None = Field(default=None, max_length=256)
    wearer: Id | None = None
    replaces: Id | None = None

    def has_command(self, action: str) -> bool:
        known = FIRST_COMMANDS if self.commands is None else self.commands
        return self.takes_commands and action in known

    def understands(self, reply: "Reply") -> bool:
        """Whether the device may be sent this reply."""
        match reply:
            case Received():
                return self.takes_commands
            case WantViews():
                return self.renders
            case WantPhoto():
                return self.takes_photos
            case Heard(command=DeviceCommand(action=action)):
                return self.has_command(action)
        return self.commands is not None or reply.kind in FIRST_REPLIES


class TurnPart(Message):
    """A piece of a turn that is still being spoken: raw Opus packets, or its photo.

    `pause` is the Ask that will follow if nothing more is said, so that work on it can start. One
    with a `pause_number` gets a Prediction. `replaces` is the id of a question that was asked too
    early, whose reply nobody has heard and whose speech this turn begins with.
    """

    kind: Literal["part"] = "part"
    packets: list[Annotated[StrictBytes, Field(min_length=1)]] = []
    photo: StrictBytes | None = None
    pause: Ask | None = None
    pause_number: int | None = Field(default=None, ge=0, le=10_000)
    replaces: Id | None = None


class Opening(
    RootModel[Annotated[Ask | TurnPart | Unknown, *by_kind(Ask, TurnPart, default="ask")]]
):
    """Any message that a device sends up to and including its Ask."""


class ViewRequest(Message):
    """A request for one view of an original: the `box`, the skill's `focus`, or all of it."""

    id: Text
    long_edge: int = Field(ge=1, le=MAX_PICTURE_EDGE)
    box: Corners | None = None
    focus: bool = False
    facts: dict[Text, float] = Field(default={}, max_length=32)


class WantViews(Message):
    """The bridge's request that the device render some views.

    `skill` is the digest of a skill in the version `bank`.
    """

    kind: Literal["want"] = "want"
    number: int
    bank: Id
    skill: Id
    requests: Annotated[list[ViewRequest], Field(alias="orders", max_length=MAX_VIEWS)]


class RenderedView(Message):
    """One view that has been rendered.

    `box` is the part of the source that it shows, and `source_px` the source's long edge.
    """

    picture: StrictBytes | None = None
    box: Corners = (0, 0, 1, 1)
    source_px: int = Field(ge=1, le=100_000)


class RenderedViews(Message):
    """The reply to a WantViews, with an entry for each request.

    None means that the original is gone, or could not be rendered.
    """

    kind: Literal["views"] = "views"
    number: int
    views: list[RenderedView | None] = Field(max_length=MAX_VIEWS)


class WantPhoto(Message):
    """The bridge's request for another photo, to be taken once all of the reply so far is spoken.

    With `wait_s`, the device waits that long for the wearer to move and come to rest. The new photo
    takes the place of the question's, unless only a `preview` is wanted, which is not kept.
    """

    kind: Literal["want_photo"] = "want_photo"
    number: int
    wait_s: float = Field(default=0, ge=0, le=MAX_SPEECH_S)
    preview: bool = False


class NewPhoto(Message):
    """The reply to a WantPhoto.

    No picture means that the wearer did not move, or has interrupted, or that the camera is off.
    """

    kind: Literal["photo"] = "photo"
    number: int
    picture: StrictBytes | None = None


DeviceRequest = WantViews | WantPhoto
DeviceResponse = RenderedViews | NewPhoto


class AfterAsk(
    RootModel[
        Annotated[DeviceResponse | Unknown, *by_kind(*get_args(DeviceResponse), default="views")]
    ]
):
    """Any message that a device sends after its Ask."""


Ending = Literal["certain", "likely", "unlikely"]


class Prediction(Message):
    """Whether a pause is the end of the turn. It comes before the Ask.

    If `certain`, the device may ask now and speak the reply. If `likely`, it may ask now, and holds
    the reply while the wearer could still go on. If `unlikely`, it waits before it asks.
    Without `needs_photo`, the Ask need not wait for the photo.
    """

    kind: Literal["prediction"] = "prediction"
    pause_number: int
    ending: Ending
    needs_photo: bool = True


class Received(Message):
    """The first reply to an Ask that takes commands: the link works, whatever the models do."""

    kind: Literal["received"] = "received"


class DeviceCommand(Message):
    """A command for the glasses themselves, such as "louder". Any may have an erasure.

    The command "reminders" has the `request` that it is to carry out.
    """

    action: Text
    erasure: Erasure | None = None
    request: ReminderRequest | None = None

    @property
    def description(self) -> str:
        return f"{self.action}, {self.request.action}" if self.request else self.action


class Heard(Message):
    """The transcript of a turn. With `no_question`, it was only a command or feedback."""

    kind: Literal["heard"] = "heard"
    text: Text
    no_question: Annotated[bool, Field(alias="remark")] = False
    command: Annotated[DeviceCommand | None, Field(alias="order")] = None


class Notice(Message):
    """Something to say that is no part of the answer, such as news of a long wait."""

    kind: Literal["notice"] = "notice"
    text: Text


class Sentence(Message):
    """One sentence of the answer.

    An `awaited` one reports finished work, and is spoken even if the wearer has moved on.
    """

    kind: Literal["sentence"] = "sentence"
    text: Text
    awaited: bool = False


class Done(Message):
    """The last reply of a turn that went well."""

    kind: Literal["done"] = "done"


class Failed(Message):
    """The last reply of a turn that failed, with a `cause` to log and words to be `spoken`."""

    kind: Literal["failed"] = "failed"
    cause: Text
    spoken: Text


Reply = Prediction | Received | Heard | Notice | Sentence | WantViews | WantPhoto | Done | Failed


class AnyReply(RootModel[Annotated[Reply | Unknown, *by_kind(*get_args(Reply))]]):
    """Any message that the bridge sends in a turn."""
