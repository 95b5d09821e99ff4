"""Reading text on the device."""

import sys

import pytest

from device.voice import ocr
from saccade import pictures
from saccade.errors import SaccadeError
from saccade.ocr.speech import NO_TEXT
from tests.saccade.ocr.photos import LETTER, held_up, sheet
from tests.support import scene

pytestmark = pytest.mark.realtime


async def said_of(original):
    said = []
    await ocr.read_text(pictures.encode(original, "jpeg", 85), said.append)
    return said


@pytest.mark.models
async def test_a_sheet_that_is_held_up_sideways_is_read():
    assert await said_of(held_up(sheet(LETTER), 92)) == LETTER


@pytest.mark.models
async def test_text_that_runs_off_the_photo_is_said_to_be_cut_off():
    said = await said_of(held_up(sheet(LETTER), centre=(1000, 1296)))
    assert said == ["The text is cut off at the bottom.", *LETTER[:2]]


@pytest.mark.models
async def test_a_scene_has_no_text():
    assert await said_of(scene(1)) == [NO_TEXT]


async def test_a_reader_that_fails_is_told_of():
    with pytest.raises(SaccadeError, match="the reader failed") as raised:
        await ocr.read_text(pictures.encode(scene(1), "jpeg", 80)[:10], pytest.fail)
    assert raised.value.spoken == "I could not read that."


async def test_what_was_read_before_the_reader_hung_has_been_said(monkeypatch):
    program = "import time; print('EXIT', flush=True); time.sleep(60)"
    monkeypatch.setattr(ocr, "COMMAND", (sys.executable, "-c", program))
    monkeypatch.setattr(ocr, "DEADLINE_S", 2)
    said = []
    with pytest.raises(SaccadeError) as raised:
        await ocr.read_text(bytes(1_000_000), said.append)
    assert (said, raised.value.spoken) == (["EXIT"], "I could not read the rest.")


async def test_a_reading_that_is_too_long_says_that_it_stops(monkeypatch):
    monkeypatch.setattr(ocr, "COMMAND", (sys.executable, "-c", "print('A\\n' * 500)"))
    *text, last = await said_of(scene(1))
    assert text == ["A"] * ocr.MAX_SENTENCES
    assert last == "There is more text than I can read at once."
