"""Help with aiming a camera that the wearer cannot look through."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass

from cloud_bridge.answering.topics.inquiry import Inquiry
from cloud_bridge.intents.responses import response
from cloud_bridge.perception.inspection import Inspection
from cloud_bridge.perception.quality import Fault
from saccade.ocr.speech import cut_off
from saccade.ocr.text import Side, TextRegion

MAX_RETAKES = 2
MOVE_S = 5.0
_SMALL_LINE_PX = 14
_OPPOSITES: tuple[set[Side], ...] = ({"left", "right"}, {"top", "bottom"})


@dataclass(frozen=True)
class Obstacle:
    """What keeps a photo from answering a question, in `sentences` that say what would help.

    A new photo is taken if the wearer moves within `wait_s`, or at once if that is 0. An obstacle
    that is `partial` leaves something that can still be said.
    """

    sentences: list[str]
    wait_s: float = MOVE_S
    partial: bool = False


class Aim:
    """The tries at a photo that `judge` has nothing against. `obstacle` is that of the last."""

    def __init__(
        self, inquiry: Inquiry, judge: Callable[[Inspection], Awaitable[Obstacle | None]]
    ) -> None:
        self._inquiry, self._judge = inquiry, judge
        self.obstacle: Obstacle | None = None

    @property
    def failed(self) -> bool:
        return self.obstacle is not None and not self.obstacle.partial

    async def sentences(self) -> AsyncIterator[str]:
        """Say what is wrong with each photo, and take another while that may help."""
        inquiry, declined = self._inquiry, False
        for retakes in range(MAX_RETAKES + 1):
            if not inquiry.photo:
                return
            inquiry.cite(inquiry.photo.evidence)
            inspection = await inquiry.inspect(inquiry.photo.evidence)
            obstacle = self.obstacle = await self._judge(inspection)
            if obstacle is None:
                return
            if not (obstacle.partial or declined):
                declined = True
                yield response("cannot_tell")
            for sentence in obstacle.sentences:
                yield sentence
            if retakes == MAX_RETAKES or not await inquiry.retake(obstacle.wait_s):
                return


def fault_obstacle(fault: Fault) -> Obstacle:
    # One who is told to hold still does not move.
    return Obstacle(
        [response(fault), response(f"{fault}_help")], 0 if fault == "blurred" else MOVE_S
    )


def framing_advice(region: TextRegion) -> list[str]:
    """Which sides the text runs off, and how to bring it in."""
    if not (which := cut_off(region)):
        return []
    if any(sides <= {*region.cut} for sides in _OPPOSITES):
        return [which, response("too_close")]
    ways = " and ".join(response(f"towards_{side}") for side in region.cut)
    return [which, response("turn_head", ways=ways)]


async def unreadable(inspection: Inspection) -> Obstacle:
    """The likeliest reason why no text could be read."""
    fault, region = inspection.photo.fault, await inspection.region()
    if fault and not (region and fault == "featureless"):
        return fault_obstacle(fault)
    if region is None:
        return Obstacle([response("no_text"), response("no_text_help")])
    if region.line_px < _SMALL_LINE_PX:
        return Obstacle([response("small_print"), response("small_print_help")])
    advice = framing_advice(region) or [response("unreadable_help")]
    return Obstacle([response("unreadable"), *advice])
