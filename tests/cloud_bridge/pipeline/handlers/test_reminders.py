"""Requests about reminders, through the real bridge."""

import time

import pytest

from cloud_bridge.privacy.erasure import delete
from tests.support import bytes_under


@pytest.mark.parametrize(
    ("request_", "reply"),
    [
        ("Remind me at nine pm to take my warfarin.", "No, at ten pm."),
        ("Remind me to take my warfarin.", "At ten pm."),
        ("Remind me at nine pm to take my warfarin.", "And at ten pm."),
        ("Move my warfarin reminder to ten pm.", "The one at nine."),
    ],
)
async def test_a_later_turn_keeps_no_label_from_an_erased_one(bridge, say, request_, reply):
    say.commands = ["reminders"]
    await say(request_, ago=40)
    await say(reply)
    assert say.replies[1].command.request.schedule.at.endswith("T22:00")
    delete(bridge.wearer, time.time() - 60, time.time() - 20)
    assert b"warfarin" not in bytes_under(bridge.data)
