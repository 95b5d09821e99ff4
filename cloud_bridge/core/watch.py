"""The records of a standing watch, and of something that the glasses are to say unasked."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from saccade.wire import DeviceTime


@dataclass(frozen=True)
class WatchTarget:
    """What is watched for: a thing's `name`, or a text, and what it is `called` to the wearer."""

    name: str
    called: str
    is_text: bool


class StandingWatch(BaseModel):
    """A request to be told of a thing once it is seen. It has the id and the time of its turn.

    An `errand`, such as "to post the letter", is said with the sighting.
    """

    id: str
    at: DeviceTime
    utc: float
    certain: bool
    expires: float
    target: WatchTarget
    errand: str = ""


class StoredAnnouncement(BaseModel):
    """Words for the glasses to say before they `expire`, from a program or about a `watch`.

    For a sighting, `keyframe` shows the thing, and "{when}" in the text stands for its age.
    """

    id: str
    text: str
    made: float
    expires: float
    sender: str = ""
    watch: str | None = None
    keyframe: str | None = None
    spoken_at: float | None = None

    def state(self, now: float) -> Literal["spoken", "waiting", "expired"]:
        if self.spoken_at is not None:
            return "spoken"
        return "waiting" if now < self.expires else "expired"
