"""Child processes end without a trace in the log."""

import os
import time

import psutil
import pytest

from device.drivers.audio.synthesis import Synthesizer
from device.settings import ConversationSettings
from device.system.programs import output_of


@pytest.fixture
def busy_machine(monkeypatch):
    """Asyncio is late to collect a child that has ended."""
    waitpid = os.waitpid

    def late(pid, options):
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT | options)
        time.sleep(0.3)
        return waitpid(pid, options)

    monkeypatch.setattr(os, "waitpid", late)


def children():
    return set(psutil.Process().children())


def crash(child):
    """It blocks, so that the event loop has not yet heard of the death."""
    child.kill()
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)


async def test_closing_a_voice_that_has_just_died_logs_nothing(busy_machine, caplog):
    before, voice = children(), Synthesizer(ConversationSettings())
    await voice.speech("Hello.")
    (child,) = children() - before
    crash(child)
    await voice.close()
    assert (caplog.messages, children() - before) == ([], set())


async def test_a_program_that_is_given_up_on_is_gone(busy_machine, caplog, monkeypatch):
    monkeypatch.setattr("device.system.programs.DEADLINE_S", 0.1)
    before = children()
    assert await output_of("sleep", "60") is None
    assert (caplog.messages, children() - before) == ([], set())
