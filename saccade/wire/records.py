"""The records that a device stores until the bridge has them."""

from typing import Annotated, Literal

from pydantic import (
    Field,
    RootModel,
    StrictBytes,
)

from saccade.wire.base import MAX_SPANS, Id, Message, Unknown, by_kind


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


OWNER_TIME = DeviceTime(boot="owner", t=0)  # the page has no clock but UTC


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
        return self.at == OWNER_TIME


class UnknownRecord(Unknown):
    """A record of a kind that a later release has added, which the bridge refuses by its id."""

    id: Id


Record = Annotated[Keyframe | Revisit | Erasure, Field(discriminator="kind")]
UploadedRecord = Annotated[
    Keyframe | Revisit | Erasure | UnknownRecord, *by_kind(Keyframe, Revisit, Erasure)
]


class AnyRecord(RootModel[Record]):
    """A record in the device's outbox."""


class Question(Message):
    """Whatever the wearer said in one turn, as Ogg Opus, with the photo taken for it.

    No photo means that the camera failed, or was `paused`. A `follow_up` had neither the wake word
    nor the button. `after` is the turn whose reply the wearer had last heard, which "that's wrong"
    is about. It is `after_unasked` if a ring or an announcement has been heard since, which a "yes"
    may then be about. `source_px` is the long edge of the camera's originals.
    """

    kind: Literal["question"] = "question"
    id: Id
    at: DeviceTime
    speech: StrictBytes
    photo: StrictBytes | None
    after: Id | None = None
    after_unasked: bool = False
    source_px: int | None = Field(default=None, ge=1, le=100_000)
    paused: bool = False
    follow_up: bool = False
    low_vision: bool = False
    time_zone: str | None = Field(default=None, max_length=64)
