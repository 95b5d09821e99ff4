"""The real voices."""

import asyncio
import os

import numpy as np
import pytest

from device.drivers.audio import synthesis
from device.drivers.audio.base import VOICE_RATE
from device.drivers.audio.synthesis import Synthesizer
from device.settings import ConversationSettings
from saccade.errors import SaccadeError
from tests.device.support import children
from tests.support import piper_voice


@pytest.mark.models
async def test_fifty_sentences_come_from_one_process_even_if_one_is_interrupted():
    voice = synthesis.Synthesizer(ConversationSettings())
    short = await voice.speech("Yes.")
    process = voice._process
    interrupted = asyncio.create_task(voice.speech("This one is long, and is cut short. " * 5))
    await asyncio.sleep(0.005)
    interrupted.cancel()
    for number in range(50):
        speech = await voice.speech(f"Number\n{number}.")
        assert len(short) < len(speech) < 3 * VOICE_RATE
        assert np.abs(speech).max() > 5000
    assert voice._process is process
    cut_off = [asyncio.create_task(voice.speech("A long one. " * 30)) for _ in range(2)]
    await asyncio.sleep(0.005)
    await voice.aclose()
    await asyncio.gather(*cut_off, return_exceptions=True)
    assert (voice._process, process.returncode) == (None, -9)


@pytest.mark.models
async def test_a_voice_that_dies_is_started_again_and_a_missing_one_is_named():
    voice = synthesis.Synthesizer(ConversationSettings())
    await voice.speech("One.")
    voice._process.kill()
    await voice._process.wait()
    assert (await voice.speech("Two.")).any()
    await voice.aclose()
    with pytest.raises(SaccadeError, match="espeak-ng installed, with the voice nonesuch"):
        await synthesis.Synthesizer(ConversationSettings(voice="nonesuch")).speech("Three.")


@pytest.mark.models
@pytest.mark.timeout(300)
@pytest.mark.parametrize("piper", [False, True])
async def test_either_voice_starts_at_once_and_can_slow_down(piper):
    voice = synthesis.Synthesizer(
        ConversationSettings(piper_voice=piper_voice() if piper else None)
    )
    usual, slow = [await voice.speech("The red cup is on the table.", pace) for pace in (1, 0.6)]
    await voice.aclose()
    assert np.abs(usual[:200]).max() > 100
    assert 1.2 < len(slow) / len(usual) < 2.2


def crash(child):
    """It blocks, so that the event loop has not yet heard of the death."""
    child.kill()
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)


@pytest.mark.models
async def test_closing_a_voice_that_has_just_died_logs_nothing(busy_machine, caplog):
    before, voice = children(), Synthesizer(ConversationSettings())
    await voice.speech("Hello.")
    (child,) = children() - before
    crash(child)
    await voice.aclose()
    assert (caplog.messages, children() - before) == ([], set())
