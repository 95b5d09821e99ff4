"""Version 1 of the messages between a device and the bridge, sent as MessagePack.

A reader skips the keys and the kinds of message that it does not know, so a later release may add
some.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgpack
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    RootModel,
    StrictBytes,
    ValidationError,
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
ERASURES_KEPT = 1000
LOG_START = "start"  # the erasure cursor of a store that has had none of the bridge's erasures

# All that a device knows if it does not list its commands. Never add to these.
FIRST_REPLIES = ("received", "heard", "notice", "sentence", "want", "done", "failed")
FIRST_COMMANDS = (
    *("stop", "repeat", "louder", "quieter", "slower", "faster"),
    *("usage", "pause", "watch", "erase"),
)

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


class Unknown(Message):
    """A message of a kind that a later release has added, which a reader skips."""

    kind: Literal["unknown"] = "unknown"


class UnknownRecord(Unknown):
    """A record of a kind that a later release has added, which the bridge refuses by its id."""

    id: Id


def _by_kind(*known: type[Message], default: str | None = None) -> tuple[Any, ...]:
    """The annotations that tell the members of a union apart, and read other kinds as Unknown."""
    kinds = {each.model_fields["kind"].default for each in known}

    def with_kind(message: Any) -> Any:
        if isinstance(message, dict) and isinstance(kind := message.get("kind", default), str):
            return message | {"kind": kind if kind in kinds else "unknown"}
        return message

    return Field(discriminator="kind"), BeforeValidator(with_kind)


class DeviceTime(Message):
    """A moment on a device that has no trustworthy date: which boot, and the seconds into it."""

    boot: Id
    t: float = Field(ge=0, le=1e10)


class Keyframe(Message):
    """The preview of a frame that the gate kept. `novelty` is higher for a newer sight."""

    kind: Literal["keyframe"] = "keyframe"
    id: Id
    at: DeviceTime
    novelty: float
    picture: StrictBytes


class Revisit(Message):
    """A record that the wearer looked again at the scene of an earlier keyframe.

    It is no proof that nothing has changed there.
    """

    kind: Literal["return"] = "return"
    id: Id
    at: DeviceTime
    keyframe: Id


class BootSpan(Message):
    """A time range within one boot, from `start` to `end` seconds into it."""

    boot: Id
    start: float
    end: float

    def holds(self, at: DeviceTime) -> bool:
        return at.boot == self.boot and self.start <= at.t <= self.end


_OWNER = DeviceTime(boot="owner", t=0)  # the page has no clock but UTC


class DeletionProof(Message):
    """The bridge's signatures on an owner's deletion. One that is `whole` took everything."""

    whole: bool
    signatures: list[Id] = Field(max_length=4)


class Erasure(Message):
    """A time range to erase. It has the id and the time of the turn that asked for it.

    The first span is in that turn's boot. The others are the device's guess at earlier boots, and
    count only where `utc`, or the time of what would be erased, is not known.
    """

    kind: Literal["erasure"] = "erasure"
    id: Id
    at: DeviceTime
    spans: list[BootSpan] = Field(min_length=1, max_length=MAX_SPANS)
    utc: tuple[float, float] | None = None
    proof: DeletionProof | None = None

    @property
    def by_owner(self) -> bool:
        return self.at == _OWNER


Record = Annotated[Keyframe | Revisit | Erasure, Field(discriminator="kind")]
UploadedRecord = Annotated[
    Keyframe | Revisit | Erasure | UnknownRecord, *_by_kind(Keyframe, Revisit, Erasure)
]


class AnyRecord(RootModel[Record]):
    """A record in the device's outbox."""


class Question(Message):
    """Whatever the wearer said in one turn, as Ogg Opus, with the photo taken for it.

    No photo means that the camera failed, or was `paused`. A `follow_up` had neither the wake word
    nor the button. `after` is the turn whose reply the wearer had last heard, which "that's wrong"
    is about. `source_px` is the long edge of the camera's originals.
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
    """The number (`mark`) of uploads from one store that the bridge has acknowledged."""

    store: Id
    mark: int = Field(ge=0, le=2**53)


class DeviceStatus(Message):
    """What a device reports of itself, for the owner's page and for erasure.

    `outbox` leaves out this upload, `watched_s` is the store's total, and `metered_mb` is for 24
    hours. `forgotten` has the ids of the last receipt's deletions that it has carried out. With an
    `erasure_cursor`, it gets ErasureUpdates instead, and in them the dates of its `undated` boots.
    `wearer` is the tag of the wearer whose store it is, if the device knows.
    """

    outbox: int = Field(default=0, ge=0, le=2**53)
    questions: int = Field(default=0, ge=0, le=2**53)
    bank: Id | None = None
    watched_s: int = Field(default=0, ge=0, le=2**53)
    metered_mb: float | None = Field(default=None, ge=0)
    daily_mb: float | None = Field(default=None, ge=0)
    time_zone: str | None = Field(default=None, max_length=64)
    forgotten: list[Id] = Field(default=[], max_length=MAX_BATCH_RECORDS)
    erasure_cursor: Id | None = None
    undated: list[Id] = Field(default=[], max_length=MAX_SPANS)
    wearer: Id | None = None


class Deletion(Message):
    """A time range, in UTC, that the owner has deleted and the device must erase too."""

    id: Id
    start: float
    end: float

    def as_erasure(self) -> Erasure:
        nowhere = BootSpan(boot=_OWNER.boot, start=0, end=0)
        return Erasure(id=self.id, at=_OWNER, spans=[nowhere], utc=(self.start, self.end))


class ErasureUpdate(Message):
    """The next `erasures` in the bridge's log, and the `cursor` to report once they are done.

    If the bridge has `lost` the device's place in the log, it was restored, and needs the device's
    erasures again. `boots` has the time in UTC at which some of the device's boots began.
    """

    erasures: list[Erasure] = Field(max_length=MAX_BATCH_RECORDS)
    cursor: Id
    lost: bool = False
    boots: dict[Id, float] = {}


class Upload(Message):
    """A batch of records from a device's outbox.

    `offers_originals` is set if the owner shares them, and the link is not metered.
    """

    now: DeviceTime
    offers_originals: bool = False
    progress: UploadCursor | None = None
    status: DeviceStatus | None = None
    records: Sequence[UploadedRecord] = Field(max_length=MAX_BATCH_RECORDS)


class Receipt(Message):
    """The bridge's reply to an Upload.

    `refused` gives the reason for each record that will never be accepted. A bridge that has lost
    uploads gives in `resend_from` the last cursor that it knows. `wearer` is the tag of the token's
    wearer, and `handed_over` says that the store is another's. The bridge's clock may have jumped
    before `steady_since`, so earlier time does not count towards a record's age.
    """

    stored: list[Id]
    refused: dict[Id, Text]
    bank: Id
    utc: float
    steady_since: float = 0
    resend_from: int | None = Field(default=None, ge=0, le=2**53)
    originals_wanted: list[Id] = Field(default=[], max_length=MAX_BATCH_RECORDS)
    forget: list[Deletion] = Field(default=[], max_length=MAX_BATCH_RECORDS)
    erased: ErasureUpdate | None = None
    wearer: Id | None = None
    handed_over: bool = False


class Original(Message):
    """The whole photo of a judged question. No picture means that it is gone."""

    id: Id
    picture: StrictBytes | None


class OriginalReceipt(Message):
    """The bridge's reply to an Original."""

    id: Id


class BankRequest(Message):
    """A request for the changes to the skill bank since the version that the device has."""

    have: Id | None


class BankChanges(Message):
    """The changes that make bank `version` from `base`, or from nothing if `base` is None."""

    format: int
    base: Id | None
    version: Id
    added: list[dict[str, str]]
    removed: list[str]
    gate: dict[str, Any]


class Ask(Message):
    """The message that ends the wearer's speech and asks for a reply.

    It also says what the device can do: whether it `renders` views, `takes_photos` when asked and
    `takes_commands`, and which `commands`. One that lists its commands also skips replies of
    unknown kinds.

    If `streamed`, the speech and the photo are those of the TurnParts before it. With
    `commands_only`, anything but a command is left for the next time that the turn is sent.
    `overlaps` is what the glasses had been saying as the turn began, and `unfinished` the
    last sentence that the wearer cut off, from which a reading goes on. `wearer` is as in a
    DeviceStatus.
    """

    kind: Literal["ask"] = "ask"
    now: DeviceTime
    question: Question
    renders: bool = False
    takes_photos: bool = False
    takes_commands: Annotated[bool, Field(alias="obeys")] = False
    streamed: bool = False
    commands_only: Annotated[bool, Field(alias="screened")] = False
    overlaps: Text = ""
    unfinished: Text = ""
    commands: list[Text] | None = Field(default=None, max_length=256)
    wearer: Id | None = None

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

    `pause` is the Ask that will follow if nothing more is said, so that work on it can start.
    """

    kind: Literal["part"] = "part"
    packets: list[Annotated[StrictBytes, Field(min_length=1)]] = []
    photo: StrictBytes | None = None
    pause: Ask | None = None


class Opening(
    RootModel[Annotated[Ask | TurnPart | Unknown, *_by_kind(Ask, TurnPart, default="ask")]]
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
        Annotated[DeviceResponse | Unknown, *_by_kind(*get_args(DeviceResponse), default="views")]
    ]
):
    """Any message that a device sends after its Ask."""


class Received(Message):
    """The first reply to a device that takes commands: the link works, whatever the models do."""

    kind: Literal["received"] = "received"


class DeviceCommand(Message):
    """A command for the glasses themselves, such as "louder". Any may have an erasure."""

    action: Text
    erasure: Erasure | None = None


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


Reply = Received | Heard | Notice | Sentence | WantViews | WantPhoto | Done | Failed


class AnyReply(RootModel[Annotated[Reply | Unknown, *_by_kind(*get_args(Reply))]]):
    """Any message that the bridge sends in a turn."""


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
