import asyncio

import numpy as np
import pytest

from device.drivers.audio import portaudio, synthesis, tones
from device.drivers.audio.base import VOICE_RATE, SoundFault
from device.settings import ConversationSettings
from device.voice.listener import Listener, SpeechDetector, TurnStarted, WakeWordDetector
from device.voice.playback import SpeechQueue
from device.voice.preferences import Preferences
from saccade.errors import SaccadeError
from tests.fakes.soundcard import SoundSystem
from tests.support import piper_voice, spoken_question

TONE = (10_000 * np.sin(2 * np.pi * 440 * np.arange(VOICE_RATE) / VOICE_RATE)).astype(np.int16)


async def test_an_i2s_microphone_with_one_live_channel_wakes(monkeypatch):
    system = SoundSystem(monkeypatch, "HDMI", "Google voiceHAT")
    system.sound = spoken_question(48_000)
    microphone = portaudio.PortAudioMicrophone("voicehat")
    heard = np.concatenate([await microphone.read() for _ in range(40)])
    await microphone.close()
    assert TurnStarted() in Listener(WakeWordDetector("hey_jarvis"), SpeechDetector(), 0.7).hear(
        heard
    )


async def test_an_i2s_speaker_plays_at_the_right_pitch_after_a_lead_in(monkeypatch):
    system = SoundSystem(monkeypatch, "Google voiceHAT")
    speaker = portaudio.PortAudioSpeaker("voicehat")
    await speaker.play(TONE)
    played = np.concatenate(system.played)[:, 0] / 65536
    await speaker.close()
    assert np.abs(played[: int(0.3 * 48_000)]).max() < 5
    assert np.abs(played).max() == pytest.approx(10_000, rel=0.05)
    assert np.abs(np.fft.rfft(played, 96_000)).argmax() / 2 == pytest.approx(440, abs=1)


async def test_a_late_or_renumbered_microphone_is_found_and_the_speaker_goes_on(monkeypatch):
    system = SoundSystem(monkeypatch, "amp")
    microphone, speaker = portaudio.PortAudioMicrophone("usb"), portaudio.PortAudioSpeaker("amp")
    await speaker.play(TONE[:2000])
    with pytest.raises(SoundFault, match="'usb' is not there; the choices are: 'amp'"):
        await microphone.read()
    for plugged in (["USB mic (hw:0,0)", "amp"], ["amp", "HDMI", "USB mic (hw:2,0)"]):
        system.plugged = plugged
        for _ in range(3):
            (result,) = await asyncio.gather(microphone.read(), return_exceptions=True)
        assert isinstance(result, np.ndarray)
        await speaker.play(TONE[:2000])
    await asyncio.gather(microphone.close(), speaker.close())
    assert set(system.opened) == {"amp", "USB mic (hw:0,0)", "USB mic (hw:2,0)"}


async def test_a_microphone_that_gives_only_zeros_is_reported_and_reopened(monkeypatch):
    monkeypatch.setattr(portaudio, "DEAD_INPUT_S", 0.1)
    system, microphone = SoundSystem(monkeypatch, "mic"), portaudio.PortAudioMicrophone("mic")
    await microphone.read()
    with pytest.raises(SoundFault, match="only zeros"):
        await microphone.read()
    await microphone.read()
    await microphone.close()
    assert system.opened == ["mic", "mic"]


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
    await voice.close()
    await asyncio.gather(*cut_off, return_exceptions=True)
    assert (voice._process, process.returncode) == (None, -9)


async def test_a_voice_that_dies_is_started_again_and_a_missing_one_is_named():
    voice = synthesis.Synthesizer(ConversationSettings())
    await voice.speech("One.")
    voice._process.kill()
    await voice._process.wait()
    assert (await voice.speech("Two.")).any()
    await voice.close()
    with pytest.raises(SaccadeError, match="espeak-ng installed, with the voice nonesuch"):
        await synthesis.Synthesizer(ConversationSettings(voice="nonesuch")).speech("Three.")


@pytest.mark.timeout(300)
@pytest.mark.parametrize("piper", [False, True])
async def test_either_voice_starts_at_once_and_can_slow_down(piper):
    voice = synthesis.Synthesizer(
        ConversationSettings(piper_voice=piper_voice() if piper else None)
    )
    usual, slow = [await voice.speech("The red cup is on the table.", pace) for pace in (1, 0.6)]
    await voice.close()
    assert np.abs(usual[:200]).max() > 100
    assert 1.2 < len(slow) / len(usual) < 2.2


def test_every_state_has_its_own_sound():
    sounds = [tones.READY, tones.LISTENING, tones.THINKING, tones.OFFLINE, tones.FAULT]
    pitches = {int(np.abs(np.fft.rfft(each, VOICE_RATE)).argmax()) // 20 for each in sounds}
    assert len({len(each) for each in sounds}) == len(sounds) <= len(pitches) + 1


async def test_without_espeak_a_tone_still_plays(room):
    broken = synthesis.Synthesizer(ConversationSettings(voice="nonesuch"))
    voice = SpeechQueue(room, broken, Preferences())
    speaking = asyncio.create_task(voice.run())
    voice.say("Hello.")
    await voice.idle.wait()
    speaking.cancel()
    assert room.heard(tones.FAULT)
