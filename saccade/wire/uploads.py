"""The messages of uploads, and of syncing the skill bank."""

from collections.abc import Sequence
from typing import Any

from pydantic import (
    Field,
    StrictBytes,
)

from saccade.wire.base import (
    MAX_BATCH_RECORDS,
    MAX_SPANS,
    Id,
    Message,
    Text,
)
from saccade.wire.records import (
    OWNER_TIME,
    BootSpan,
    DeviceTime,
    Erasure,
    UploadedRecord,
)
from saccade.wire.releases import Software
from saccade.wire.reminders import MAX_REMINDERS, Reminder


class UploadCursor(Message):
    """The `mark` of the last upload from one store that the bridge has acknowledged.

    A device that `takes_marks` uses those that its receipts give. Otherwise it counts its uploads.
    """

    store: Id
    mark: int = Field(ge=0, le=2**53)
    takes_marks: bool = False


class DeviceStatus(Message):
    """What a device reports of itself, for the owner's page and for erasure.

    `outbox` leaves out this upload, `watched_s` is the store's total, and `metered_mb` is for 24
    hours. `forgotten` has the ids of the last receipt's deletions that it has carried out. With an
    `erasure_cursor`, it gets ErasureUpdates instead, and in them the dates of its `undated` boots.
    `wearer` is the tag of the wearer whose store it is, if the device knows. `reminders` has all
    the active ones, or is None if they have not changed.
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
    software: Software | None = None
    battery_percent: int | None = Field(default=None, ge=0, le=100)
    reminders: list[Reminder] | None = Field(default=None, max_length=2 * MAX_REMINDERS)


class Deletion(Message):
    """A time range, in UTC, that the owner has deleted and the device must erase too."""

    id: Id
    start: float
    end: float

    def as_erasure(self) -> Erasure:
        nowhere = BootSpan(boot=OWNER_TIME.boot, start=0, end=0)
        return Erasure(id=self.id, at=OWNER_TIME, spans=[nowhere], utc=(self.start, self.end))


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
    uploads gives in `resend_from` the last mark that it knows, and otherwise this upload's `mark`.
    `wearer` is the tag of the token's wearer, and `handed_over` says that the store is another's.
    The bridge's clock may have jumped before `steady_since`, so earlier time does not count towards
    a record's age. `release` is the one on offer. A bridge that `announces` has that socket, and
    gives the id of the wearer's `newest_watch` if they have a standing watch.
    """

    stored: list[Id]
    refused: dict[Id, Text]
    bank: Id
    utc: float
    steady_since: float = 0
    mark: int | None = Field(default=None, ge=0, le=2**53)
    resend_from: int | None = Field(default=None, ge=0, le=2**53)
    originals_wanted: list[Id] = Field(default=[], max_length=MAX_BATCH_RECORDS)
    forget: list[Deletion] = Field(default=[], max_length=MAX_BATCH_RECORDS)
    erased: ErasureUpdate | None = None
    wearer: Id | None = None
    handed_over: bool = False
    release: Id | None = None
    announces: bool = False
    newest_watch: Id | None = None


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
