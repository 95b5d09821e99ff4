"""The detection of a wearer's movement, which shows when another photo is worth taking."""

from collections.abc import Awaitable, Callable

import cv2

from device.system import clock
from saccade.frames import Frame
from saccade.pictures import Pixels

_SIZE = (32, 24)  # small enough that a tremor and the sensor's noise do not show
_MOVED, _AT_REST = 10.0, 5.0  # mean differences, of 255
_STEP_S = 0.3


def thumbnail(frame: Frame) -> Pixels:
    return cv2.resize(frame.luma, _SIZE, interpolation=cv2.INTER_AREA)


async def wait_for_movement(
    before: Pixels, look: Callable[[], Awaitable[Pixels | None]], longest_s: float
) -> bool:
    """Wait until the view differs from the thumbnail `before` and has come to rest.

    Return whether it differs. `look` gives a new thumbnail, or None to end the wait.
    """
    deadline, previous = clock.seconds() + longest_s, None
    while (current := await look()) is not None:
        moved = _difference(before, current) > _MOVED
        at_rest = previous is not None and _difference(previous, current) < _AT_REST
        if (moved and at_rest) or clock.seconds() >= deadline:
            return moved
        previous = current
        await clock.sleep(_STEP_S)
    return False


def _difference(one: Pixels, other: Pixels) -> float:
    return cv2.mean(cv2.absdiff(one, other))[0]
