"""The taking of another photo during a turn, when the bridge asks for one."""

from device.capture.loop import CaptureLoop
from device.capture.movement import wait_for_movement
from device.voice.turn import DeviceTurn
from saccade import wire
from saccade.pictures import Pixels


async def retake(turn: DeviceTurn, capture: CaptureLoop, want: wire.WantPhoto) -> bytes | None:
    """Take the photo once the wearer has heard why, unless they have stopped listening."""

    def abandoned() -> bool:
        return turn.late or turn.handle.interrupted

    async def look() -> Pixels | None:
        return None if abandoned() else await capture.thumbnail()

    await turn.handle.wait_for_playout()
    if want.wait_s and not (
        turn.photo and await wait_for_movement(turn.photo.thumbnail, look, want.wait_s)
    ):
        return None
    if abandoned():
        return None
    if want.preview:
        return await capture.preview()
    if photo := await capture.photo():
        turn.set_photo(photo)
    return photo.reduced if photo else None
