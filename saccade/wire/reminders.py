"""Timers, alarms and reminders: the requests that glasses are given, and the records they keep."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from saccade.wire.base import Id, Message
from saccade.wire.records import DeviceTime

MAX_REMINDERS = 50
MAX_LABEL_CHARS = 300
MAX_AHEAD_S = 366 * 86_400
LEAST_INTERVAL_S = 60

ReminderKind = Literal["timer", "alarm", "reminder"]
"""A timer rings once. The other two ring again and again, until they are acknowledged."""


def _real_date(text: str) -> str:
    datetime.fromisoformat(text)
    return text


Day = Annotated[str, Field(pattern=r"^2\d{3}-\d\d-\d\d$"), AfterValidator(_real_date)]
WallTime = Annotated[
    str, Field(pattern=r"^2\d{3}-\d\d-\d\dT\d\d:\d\d$"), AfterValidator(_real_date)
]
Utc = Annotated[float, Field(ge=0, le=1e11)]
Label = Annotated[str, Field(max_length=MAX_LABEL_CHARS)]


class Schedule(Message):
    """When something rings: `after_s` of elapsed time, or `at` a time on the wall clock of `zone`.

    The first may repeat `every_s`, and the second on some `weekdays`, of which Monday is 0.
    """

    after_s: float | None = Field(default=None, gt=0, le=MAX_AHEAD_S)
    every_s: float | None = Field(default=None, ge=LEAST_INTERVAL_S, le=MAX_AHEAD_S)
    at: WallTime | None = None
    weekdays: list[Annotated[int, Field(ge=0, le=6)]] = Field(default=[], max_length=7)
    zone: str | None = Field(default=None, max_length=64)

    @model_validator(mode="after")
    def _has_one_time(self) -> Self:
        if (self.after_s is None) == (self.at is None):
            raise ValueError("a schedule has either after_s or at")
        return self

    @property
    def repeats(self) -> bool:
        return bool(self.weekdays if self.at else self.every_s)


class ReminderFilter(Message):
    """The timers, alarms or reminders that a request is about. Every field that is set must fit.

    `times` are the times of day that may have been meant, in minutes. Several may fit only if
    `all` were asked for. The `latest` was last set or changed, or else by that `turn`.
    """

    kind: ReminderKind | None = None
    words: list[Label] = Field(default=[], max_length=20)
    length_s: float | None = None
    times: list[int] = Field(default=[], max_length=2)
    weekdays: list[int] = Field(default=[], max_length=7)
    day: Day | None = None
    all: bool = False
    latest: bool = False
    turn: Id | None = None


class ReminderRequest(Message):
    """What the wearer asked of their timers. It has the id and the time of that turn, and its UTC.

    `set` makes one of the kind that it is `about`. `stop` ends a ring, and otherwise cancels.
    `change` gives one a new `schedule`, and `extend` and `snooze` take their length from that.
    `rename` gives one a new `label`, as `change` may too.
    With `keeps_day`, the wearer named no day, and the schedule's is only the next with that time.
    With `keeps_half`, they said no AM or PM either.
    """

    id: Id
    at: DeviceTime
    utc: Utc
    action: str = Field(max_length=32)
    about: ReminderFilter = ReminderFilter()
    label: Label = ""
    schedule: Schedule | None = None
    keeps_day: bool = False
    keeps_half: bool = False


class Reminder(Message):
    """A timer, alarm or reminder on the glasses. It has the id and the time of its turn.

    One that goes by elapsed time `ends` on the device's clock, and at `ends_utc` for any later
    boot. One that waits to be acknowledged has been `ringing_since` it was due. One that is `over`
    has no time left to come. Of two copies, that with the higher `revision` counts. It was last
    set or changed by the turn `set_by`, at `set_utc`.
    """

    id: Id
    at: DeviceTime
    kind: ReminderKind
    label: Label = ""
    schedule: Schedule
    set_by: Id | None = None
    set_utc: Utc = 0
    ends: DeviceTime | None = None
    ends_utc: Utc = 0
    ringing_since: Utc | None = None
    over: bool = False
    revision: int = Field(default=0, ge=0, le=2**53)

    @property
    def is_active(self) -> bool:
        return not self.over or self.ringing_since is not None
