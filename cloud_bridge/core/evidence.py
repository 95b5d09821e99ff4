"""The record of a picture that an answer rests on."""

from dataclasses import dataclass

from cloud_bridge.core.images import to_jpeg
from cloud_bridge.core.times import duration_in_words


@dataclass(frozen=True)
class Evidence:
    """A picture that is offered to the model, with its age. Its field names are stored.

    `picture` is encoded, and `fresh` if it was taken for the question. If not `certain`, `age_s` is
    only the least that it can be. `again_s` is the age of the last revisit. A `label` takes the
    place of the age, for pictures that have none. `clock` is the wearer's time of day.
    """

    id: str
    picture: bytes
    age_s: float
    certain: bool = True
    fresh: bool = False
    again_s: float | None = None
    preview: bool = False
    label: str | None = None
    clock: str = ""

    @property
    def jpeg(self) -> bytes:
        # Before Python 3.12, `cached_property` makes all instances take turns at one lock.
        made: dict[str, bytes] = vars(self)
        return made.get("_jpeg") or made.setdefault("_jpeg", to_jpeg(self.picture))

    @property
    def moment(self) -> str:
        """Its age in a few words, short enough for a tile of a sheet."""
        if self.label or self.fresh:
            return (self.label or "now").rstrip(":")
        return f"{duration_in_words(self.age_s)} ago" if self.certain else "time unknown"

    @property
    def caption(self) -> str:
        if self.label:
            return self.label
        if self.fresh:
            return "Taken as the question was asked:"
        if not self.certain:
            return f"Taken at an unknown time, at least {_before(self.age_s)}:"
        taken = ", ".join(filter(None, [f"Taken {_before(self.age_s)}", self.clock]))
        if self.again_s is None:
            return f"{taken}:"
        return (
            f"{taken}. The wearer looked there again {_before(self.again_s)}, "
            "but no picture was taken then, so things may have come or gone:"
        )


def _before(seconds: float) -> str:
    return f"{duration_in_words(seconds)} before the question"
