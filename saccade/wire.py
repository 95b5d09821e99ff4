"""Version 1 of the messages between a device and the bridge, sent as MessagePack.

A reader ignores fields that it does not know, so a later release may add some.
"""

from typing import Annotated, Any, Literal, TypeVar

import msgpack
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    RootModel,
    StrictBytes,
    ValidationError,
    model_validator,
)

from saccade.errors import SaccadeError, describe

CONTENT_TYPE = "application/msgpack"
RECORDS_ROUTE = "/v1/records"
BANK_ROUTE = "/v1/bank"
ORIGINAL_ROUTE = "/v1/original"
CONVERSATION_ROUTE = "/v1/conversation"

MAX_MESSAGE_BYTES = 4_000_000
MAX_BATCH_RECORDS = 64
MAX_PICTURE_EDGE = 4096
MAX_SPEECH_S = 30
MAX_TURN_S = 300
MAX_VIEWS = 16
MAX_SPANS = 64

Id = Annotated[str, Field(pattern=r"^[0-9A-Za-z-]{1,64}$")]
Text = Annotated[str, Field(max_length=4000)]


def _encloses(box: tuple[float, ...]) -> tuple[float, ...]:
    if not (0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1):
        raise ValueError("a box is x0, y0, x1, y1, from 0 to 1")
    return box


Corners = Annotated[tuple[float, float, float, float], AfterValidator(_encloses)]


class Message(BaseModel):
    """A map on the wire. A field whose key differs from its name has that key as its alias."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, validate_by_name=True, serialize_by_alias=True
    )


class DeviceTime(Message):
    """A moment on a device that has no trustworthy date: which boot, and seconds into it."""

    boot: Id
    t: float = Field(ge=0, le=1e10)


class Keyframe(Message):
    kind: Literal["keyframe"] = "keyframe"
    id: Id
    at: DeviceTime
    novelty: float
    picture: StrictBytes


class Revisit(Message):
    """The wearer looked again at what a keyframe shows. It is no proof that nothing has changed."""

    kind: Literal["return"] = "return"
    id: Id
    at: DeviceTime
    keyframe: Id


class BootSpan(Message):
    """From `start` to `end` seconds into a boot."""

    boot: Id
    start: float
    end: float

    def holds(self, at: DeviceTime) -> bool:
        return at.boot == self.boot and self.start <= at.t <= self.end


class Erasure(Message):
    """A stretch of time to forget. It has the id and the stamp of the turn that asked for it.

    The first span is in that turn's boot. The others are the device's guess at earlier boots, and
    count only where `utc`, or the time of what would be erased, is not known.
    """

    kind: Literal["erasure"] = "erasure"
    id: Id
    at: DeviceTime
    spans: list[BootSpan] = Field(min_length=1, max_length=MAX_SPANS)
    utc: tuple[float, float] | None = None


Record = Annotated[Keyframe | Revisit | Erasure, Field(discriminator="kind")]


class AnyRecord(RootModel[Record]):
    pass


class Question(Message):
    """Whatever the wearer said in one turn, as Ogg Opus. No photo means that the camera
    failed, or was `paused`. A `follow_up` had neither the wake word nor the button.

    `after` is the turn whose reply the wearer had last heard, which "that's wrong" is about.
    `source_px` is the long edge of the camera's originals.
    """

    kind: Literal["question"] = "question"
    id: Id
    at: DeviceTime
    speech: StrictBytes
    photo: StrictBytes | None
    after: Id | None = None
    source_px: int | None = Field(default=None, ge=1, le=100_000)
    paused: bool = False
    follow_up: bool = False
    low_vision: bool = False
    time_zone: str | None = Field(default=None, max_length=64)


class UploadCursor(Message):
    """How many uploads from this store the bridge has acknowledged."""

    store: Id
    mark: int = Field(ge=0, le=2**53)


class DeviceStatus(Message):
    """For the owner's page. `outbox` leaves out this upload, and `watched_s` is the store's total.

    `metered_mb` is for 24 hours. `forgotten` has the ids of the last receipt's stretches.
    """

    outbox: int = Field(default=0, ge=0, le=2**53)
    questions: int = Field(default=0, ge=0, le=2**53)
    bank: Id | None = None
    watched_s: int = Field(default=0, ge=0, le=2**53)
    metered_mb: float | None = Field(default=None, ge=0)
    daily_mb: float | None = Field(default=None, ge=0)
    time_zone: str | None = Field(default=None, max_length=64)
    forgotten: list[Id] = Field(default=[], max_length=MAX_BATCH_RECORDS)


class Deletion(Message):
    """A time that the owner has deleted on the bridge, in UTC."""

    id: Id
    start: float
    end: float


class Upload(Message):
    """`offers_originals` is set if the owner shares them, and the link is not metered."""

    now: DeviceTime
    offers_originals: bool = False
    progress: UploadCursor | None = None
    status: DeviceStatus | None = None
    records: list[Record] = Field(max_length=MAX_BATCH_RECORDS)


class Receipt(Message):
    """`refused` gives the reason for each record that will never be accepted.

    A bridge that has forgotten uploads gives in `resend_from` the last mark that it knows.
    """

    stored: list[Id]
    refused: dict[Id, Text]
    bank: Id
    utc: float
    resend_from: int | None = Field(default=None, ge=0, le=2**53)
    originals_wanted: list[Id] = Field(default=[], max_length=MAX_BATCH_RECORDS)
    forget: list[Deletion] = Field(default=[], max_length=MAX_BATCH_RECORDS)


class Original(Message):
    """The whole photo of a judged question. No picture means that it is gone."""

    id: Id
    picture: StrictBytes | None


class OriginalReceipt(Message):
    id: Id


class BankRequest(Message):
    have: Id | None


class BankChanges(Message):
    """How to make `version` from `base`, or from nothing if `base` is None."""

    format: int
    base: Id | None
    version: Id
    added: list[dict[str, str]]
    removed: list[str]
    gate: dict[str, Any]


class Ask(Message):
    """Only a device that `renders` is sent a WantViews, and only one that `obeys` an Order.

    If `streamed`, the speech and the photo are those of the Parts before it. A `screened` turn is
    only listened to for an order, and anything else in it is left for the next time it is sent.
    `overlaps` is what the glasses had been saying as the turn began.
    """

    kind: Literal["ask"] = "ask"
    now: DeviceTime
    question: Question
    renders: bool = False
    takes_commands: Annotated[bool, Field(alias="obeys")] = False
    streamed: bool = False
    commands_only: Annotated[bool, Field(alias="screened")] = False
    overlaps: Text = ""


class TurnPart(Message):
    """More of a turn that is still being spoken: raw Opus packets, or its photo.

    `pause` is the Ask that will follow if nothing more is said, so that work on it can start.
    """

    kind: Literal["part"] = "part"
    packets: list[Annotated[StrictBytes, Field(min_length=1)]] = []
    photo: StrictBytes | None = None
    pause: Ask | None = None


class Opening(RootModel[Ask | TurnPart]):
    @model_validator(mode="before")
    @classmethod
    def _by_kind(cls, message: Any) -> Any:
        """An Ask need not name its kind."""
        is_part = isinstance(message, dict) and message.get("kind") == "part"
        return (TurnPart if is_part else Ask).model_validate(message)


class ViewRequest(Message):
    """A part of a keyframe or a question's photo: the box, the skill's focus, or else all of it."""

    id: Text
    long_edge: int = Field(ge=1, le=MAX_PICTURE_EDGE)
    box: Corners | None = None
    focus: bool = False
    facts: dict[Text, float] = Field(default={}, max_length=32)


class WantViews(Message):
    """`skill` is the digest of a skill in the version `bank`."""

    kind: Literal["want"] = "want"
    number: int
    bank: Id
    skill: Id
    requests: Annotated[list[ViewRequest], Field(alias="orders", max_length=MAX_VIEWS)]


class RenderedView(Message):
    """`box` is the part of the source that it shows, and `source_px` the source's long edge."""

    picture: StrictBytes | None = None
    box: Corners = (0, 0, 1, 1)
    source_px: int = Field(ge=1, le=100_000)


class RenderedViews(Message):
    """One for each order. None means that the original is gone, or could not be rendered."""

    number: int
    views: list[RenderedView | None] = Field(max_length=MAX_VIEWS)


class Received(Message):
    """The first reply to a device that `obeys`: the link works, whatever the models do."""

    kind: Literal["received"] = "received"


CommandName = Literal[
    "stop", "repeat", "louder", "quieter", "slower", "faster", "usage", "pause", "watch", "erase"
]


class DeviceCommand(Message):
    """Something that the wearer said for the glasses themselves to do. Any may have an erasure."""

    action: CommandName
    erasure: Erasure | None = None


class Heard(Message):
    """A `remark`, such as a correction or an `order`, asks nothing."""

    kind: Literal["heard"] = "heard"
    text: Text
    no_question: Annotated[bool, Field(alias="remark")] = False
    command: Annotated[DeviceCommand | None, Field(alias="order")] = None


class Notice(Message):
    """Something to say that is no part of the answer, such as a long wait."""

    kind: Literal["notice"] = "notice"
    text: Text


class Sentence(Message):
    """An `awaited` one reports finished work, and is spoken even if the wearer has moved on."""

    kind: Literal["sentence"] = "sentence"
    text: Text
    awaited: bool = False


class Done(Message):
    kind: Literal["done"] = "done"


class Failed(Message):
    kind: Literal["failed"] = "failed"
    cause: Text
    spoken: Text


Reply = Received | Heard | Notice | Sentence | WantViews | Done | Failed


class AnyReply(RootModel[Annotated[Reply, Field(discriminator="kind")]]):
    pass


class BadMessage(SaccadeError):
    """Bytes that are not the message that was expected."""


M = TypeVar("M", bound=BaseModel)


def pack(message: Message) -> bytes:
    data: bytes = msgpack.packb(message.model_dump())
    return data


def unpack(kind: type[M], data: bytes) -> M:
    try:
        return kind.model_validate(msgpack.unpackb(data, max_array_len=20_000, max_map_len=1000))
    except ValidationError as error:
        raise BadMessage(f"not a valid {kind.__name__}: {describe(error)}") from error
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
        raise BadMessage(f"not a valid {kind.__name__}: it is not MessagePack") from error
