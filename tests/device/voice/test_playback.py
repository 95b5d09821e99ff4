"""The speech queue."""

import asyncio

import pytest

from device.drivers.audio import synthesis, tones
from device.settings import ConversationSettings
from device.voice.playback import SpeechQueue
from device.voice.preferences import Preferences
from device.voice.state import StateMachine


@pytest.mark.models
async def test_without_espeak_a_tone_still_plays(room):
    broken = synthesis.Synthesizer(ConversationSettings(voice="nonesuch"))
    queue = SpeechQueue(room, broken, Preferences(), StateMachine())
    speaking = asyncio.create_task(queue.run())
    queue.say("Hello.")
    await queue.machine.until_idle()
    speaking.cancel()
    assert room.heard(tones.FAULT)
