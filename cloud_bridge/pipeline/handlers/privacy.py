"""The handler of requests for privacy: pausing and starting the camera, and erasure."""

import asyncio
from datetime import tzinfo

from cloud_bridge.core.intent import Intent
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.responses import response
from cloud_bridge.intents.times import parse_time_range
from cloud_bridge.pipeline.handlers.command import require_command
from cloud_bridge.pipeline.turn import Turn
from cloud_bridge.privacy.device_erasures import MAX_ERASED_S, PROMPTLY_S
from cloud_bridge.privacy.erasure import erase
from saccade import wire


async def handle_privacy(
    turn: Turn,
    ask: wire.Ask,
    intent: Intent,
    last: TurnRecord | None,
    zone: tzinfo | None,
    pictured: bool,
) -> None:
    """Do the bridge's share, and put the command for the glasses or a response on the record.

    The response never reports an action: the glasses do that, once they have acted.
    """
    record, erasure = turn.record, None
    if intent.name == "status":
        running = "camera_on" if pictured else "camera_broken"
        record.response = response("camera_off" if ask.question.paused else running)
    elif intent.name == "decline":
        record.response = response("nothing_erased")
    elif intent.name in ("erase", "length"):
        require_command(ask, "erase")
        seconds = intent.seconds or _length_until_now(intent.text, record.asked_at, zone)
        if seconds and seconds <= MAX_ERASED_S:
            # A length that was asked for counts back from the request, and not from the reply.
            ago = record.asked_at - last.asked_at if last and intent.name == "length" else 0
            erasure = _erasure(
                record, ask.question.at, ago + seconds, ago if ago > PROMPTLY_S else 0
            )
        else:
            record.response = response("too_far_back" if seconds else "how_far_back")
            record.awaits = "length"
    elif not intent.exact:
        record.response = response("unsure_paused" if ask.question.paused else "unsure_pause")

    action = "pause" if intent.pause else "erase" if erasure else intent.name
    if erasure or action in ("pause", "watch"):
        require_command(ask, action)
        if erasure:
            await asyncio.to_thread(erase, turn.wearer, erasure)
        record.command = wire.DeviceCommand(action=action, erasure=erasure)


def _length_until_now(text: str, now: float, zone: tzinfo | None) -> float | None:
    """The length of a time such as "today", if it is still going on."""
    then, _ = parse_time_range(text, now, zone)
    return now - then.start if then and then.end >= now and "today" in text.lower() else None


def _erasure(
    turn: TurnRecord, at: wire.DeviceTime, start_ago: float, end_ago: float
) -> wire.Erasure:
    span = wire.BootSpan(boot=at.boot, start=at.t - start_ago, end=at.t - end_ago)
    utc = (turn.asked_at - start_ago, turn.asked_at - end_ago) if turn.dated else None
    return wire.Erasure(id=turn.id, at=at, spans=[span], utc=utc)
