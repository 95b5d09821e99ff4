"""Asking, interrupting, and questions that have to wait."""

import asyncio
import re

import numpy as np
import pytest
import soxr

from device import app as assembly
from device.drivers.audio import tones
from device.drivers.audio.base import VOICE_RATE
from device.voice import ocr, playback, session
from saccade import pictures
from saccade.errors import SaccadeError
from saccade.sound import SPEECH_RATE
from tests.fakes import room as room_module
from tests.fakes.model_server import chat, pictures_in, texts_in
from tests.fakes.room import worn
from tests.support import held_label, scene, spoken_question, until


async def test_a_question_kept_offline_is_answered_after_a_restart(bridge, model, room):
    async with worn(bridge):
        room.ask()
        await until(lambda: any("I'll keep your question" in each for each in room.said))
    room.board.picture = scene(2)
    async with bridge.up(), worn(bridge) as glasses:
        await until(lambda: "It is asleep." in room.said)
        await until(lambda: glasses.store.counts()["questions_waiting"] == 0)
    assert room.said[-3:-1] == ["Earlier you asked: What am I looking at?", "It is a cat."]
    assert np.abs(pictures_in(model.requests[0])[-1].astype(int) - scene(1)).mean() < 8


async def test_the_button_asks_and_interrupts(bridge, room, button):
    room.playing_s = 60
    async with bridge.up(), worn(bridge, conversation={"button_pin": 17, "wake_word": "none"}) as g:
        room.ask()  # the room runs ten times as fast, so a turn would not wait out the press
        await button()
        await until(lambda: room.said and g.conversation.answered)
        await button()
        await until(lambda: g.voice.interruptions == 4 and g.voice.idle.is_set())
    assert room.said == ["It is a cat."]


async def test_an_answer_with_the_wake_word_in_it_wakes_nothing(bridge, model, room):
    model.script, room.playing_s = lambda body: chat(["It says Hey Jarvis."]), 60
    async with bridge.up(), worn(bridge) as glasses:
        room.ask()
        await until(lambda: room.said)
        room.ask()
        await until(lambda: not len(room.sound))
    assert (glasses.conversation.asked, glasses.voice.interruptions) == (1, 1)


async def test_without_a_camera_the_wearer_is_told(bridge, room):
    room.board.connected = False
    async with bridge.up(), worn(bridge):
        await until(lambda: room.said)
        room.ask()
        await until(lambda: "It is a cat." in room.said)
    assert room.said[:2] == [
        "The camera is not working.",
        "The camera is not working, so this is from earlier pictures.",
    ]


async def test_the_photo_and_the_speech_are_transcribed_before_the_turn_ends(bridge, model, room):
    async with bridge.up(), worn(bridge, conversation={"end_of_speech_s": 5}) as glasses:
        speech, room.read = spoken_question(), lambda seconds: chunks.get()
        chunks = asyncio.Queue()
        chunks.put_nowait(np.pad(speech, (0, 4000)))
        await until(lambda: "/v1/audio/transcriptions" in model.paths)
        await asyncio.sleep(0.5)
        assert (glasses.conversation.asked, model.requests) == (0, [])
        transcriptions = len(model.paths)
        chunks.put_nowait(np.zeros(6 * SPEECH_RATE, np.int16))
        await until(lambda: "It is asleep." in room.said)
    assert model.paths[transcriptions:] == ["/v1/chat/completions"]
    assert np.abs(pictures_in(model.requests[0])[-1].astype(int) - scene(1)).mean() < 8


async def test_a_follow_up_needs_no_wake_word_and_knows_the_last_turn(bridge, model, room):
    async with bridge.up(), worn(bridge, conversation={"follow_up_s": 30}) as glasses:
        await room.say(glasses, model, "What is that?")
        model.transcript = "What colour is it?"
        room.follow_up()
        await until(lambda: glasses.conversation.answered == 2)
    assert '"What is that?" You: "It is a cat. It is asleep."' in texts_in(model.requests[1])[-2]


@pytest.mark.parametrize("woken", [False, True])
async def test_speech_outside_a_turn_and_silence_inside_one_go_nowhere(bridge, model, room, woken):
    async with bridge.up(), worn(bridge) as glasses:
        if woken:
            room.sound = spoken_question()[: room_module.WAKE_WORD_ENDS]
            await until(lambda: room.heard(tones.NOTHING_HEARD))
        else:
            room.follow_up()
            await until(lambda: not len(room.sound))
        await glasses.conversation.settled()
        assert not glasses.store.counts().get("questions_stored")
    assert (model.paths, bridge.wearer.turns.latest(9)) == ([], [])


class Looped(room_module.Room):
    """All that is played comes back into the microphone, a second late. It says the wake word."""

    async def speech(self, text, pace=1):
        self.said += [text] * bool(text)
        voiced = spoken_question()[SPEECH_RATE:]
        voiced = voiced[: np.flatnonzero(np.abs(voiced) > 300)[-1]]
        return soxr.resample(voiced, SPEECH_RATE, VOICE_RATE)

    async def play(self, sound):
        echo = soxr.resample(sound, VOICE_RATE, SPEECH_RATE)
        end, left = SPEECH_RATE + len(echo), SPEECH_RATE
        self.sound = np.pad(self.sound, (0, max(end - len(self.sound), 0)))
        self.sound[SPEECH_RATE:end] += echo
        self.sound = self.sound[: max(end, len(self.sound))]
        while len(self.sound) > left and len(echo) > SPEECH_RATE:  # noqa: ASYNC110
            await asyncio.sleep(0.005)


async def test_looped_to_itself_it_asks_once_and_can_still_be_stopped(
    bridge, model, room, monkeypatch
):
    looped, model.script = Looped(), lambda body: chat(["Hey Jarvis, what am I looking at?"])
    for name in ("open_microphone", "open_speaker", "Synthesizer"):
        monkeypatch.setattr(assembly, name, lambda _: looped)
    async with bridge.up(), worn(bridge) as glasses:
        await looped.say(glasses, model, "What does the sign say?")
        await until(lambda: not len(looped.sound))
        await asyncio.sleep(2)
        assert (glasses.conversation.asked, len(model.requests)) == (1, 1)
        assert await looped.say(glasses, model, "Stop.") == ""
    assert bridge.wearer.turns.latest(9)[-1].command.action == "stop"


async def test_a_follow_up_that_is_only_an_echo_is_dropped(bridge, model, room, monkeypatch):
    monkeypatch.setattr(playback, "ECHO_S", 60)
    async with bridge.up(), worn(bridge, conversation={"follow_up_s": 30}) as glasses:
        await room.say(glasses, model, "What is that?")
        model.transcript = "is a sleep"
        room.follow_up()
        await until(lambda: glasses.conversation.answered == 2)
    assert (len(model.requests), len(bridge.wearer.turns.latest(9))) == (1, 1)


async def test_orders_call_no_model_and_outlast_a_restart(bridge, model, room):
    async with bridge.up():
        async with worn(bridge, gate={"daily_mb": 50}) as glasses:
            answer = await room.say(glasses, model, "What is that?")
            assert await room.say(glasses, model, "Louder, please.") == "Like this?"
            assert await room.say(glasses, model, "Slow down.") == "Like this?"
            assert await room.say(glasses, model, "Say that again.") == answer
            used = await room.say(glasses, model, "How much data have I used?")
            assert re.fullmatch(
                r"You have used 0\.\d megabytes .* allowance is 50 megabytes.", used
            )
        async with worn(bridge) as glasses:
            assert await room.say(glasses, model, "Repeat.") == "I have nothing to repeat."
    assert len(model.requests) == 1
    assert room.played[-1].max() > 14_000
    assert room.paces[-1] < 0.9


async def test_a_link_that_swallows_the_question_is_told_of_at_once(bridge, room, monkeypatch):
    monkeypatch.setattr(session, "RECEIPT_S", 0.2)
    held = []
    silent = await asyncio.start_server(lambda *pair: held.append(pair), "127.0.0.1", bridge.port)
    async with worn(bridge) as glasses:
        room.ask()
        await until(lambda: room.said)
        assert glasses.store.counts()["questions_waiting"] == 1
    silent.close()
    assert room.heard(tones.OFFLINE)
    assert "I'll keep your question" in room.said[0]


async def test_offline_the_button_repeats_reads_and_pauses(bridge, room, button):
    room.board.picture = held_label(("TAKE TWO TABLETS",), at=(100, 100))[:480, :640]
    async with worn(bridge, conversation={"button_pin": 17}) as glasses:
        await until(lambda: room.said)
        assert room.said[0].endswith("only the button can pause the camera.")
        await button(2)
        await until(lambda: "TAKE TWO TABLETS" in room.said, 90)
        await button(3)
        await until(lambda: room.said.count("TAKE TWO TABLETS") == 2)
        await button(long=True)
        await until(lambda: room.said[-1] == "The camera is off.")
        assert glasses.conversation.asked == 0


async def test_a_reader_that_fails_is_told_of():
    with pytest.raises(SaccadeError, match="the reader failed"):
        await ocr.read_text(pictures.encode(scene(1), "jpeg", 80)[:10])


async def test_the_wearer_hears_of_a_dark_picture_before_the_answer(bridge, model, room):
    room.board.picture = scene(1) // 10
    async with bridge.up(), worn(bridge) as glasses:
        said = await room.say(glasses, model, "What is that?")
    assert said == "It's too dark to see well. It is a cat. It is asleep."


async def test_with_low_vision_an_assurance_is_never_spoken(bridge, model, room):
    model.script = lambda body: chat(["Yes, go ahead. The light at twelve o'clock is green."])
    async with bridge.up(), worn(bridge, conversation={"low_vision": True}) as glasses:
        said = await room.say(glasses, model, "Can I cross?")
    assert said == "I can't tell you whether that is safe. The light at twelve o'clock is green."
    assert "clock position" in model.requests[0]["messages"][0]["content"]
