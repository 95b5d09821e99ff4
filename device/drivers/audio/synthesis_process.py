"""A voice in a process of its own, where it can be killed when it hangs.

It reads lines of words per minute, a space and a sentence. For each it writes a length in four
bytes, then that much WAV.
"""

import io
import os
import sys
import tempfile
import threading
import wave
from collections.abc import Callable
from pathlib import Path

Speak = Callable[[str, int], bytes]

_PIPER_WORDS_PER_MINUTE = 150


def espeak(voice: str) -> Speak:
    import pyttsx3

    # The engine's own loop hides an unknown voice, and on a busy processor it cancels about one
    # sentence in thirty. So its driver is used directly.
    engine, finished = pyttsx3.init(), threading.Event()
    engine.proxy._driver.setProperty("voice", voice)
    engine.connect("finished-utterance", lambda **_: finished.set())

    def speak(sentence: str, rate: int) -> bytes:
        driver = engine.proxy._driver  # the driver alone would not keep its engine alive
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "speech.wav")
            finished.clear()
            driver.setProperty("rate", rate)
            driver.save_to_file(sentence, str(path))
            driver._start_synthesis(sentence)
            finished.wait(60)
            return path.read_bytes()

    return speak


def piper(model: str) -> Speak:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from piper import PiperVoice, SynthesisConfig

    voice = PiperVoice.load(model)

    def speak(sentence: str, rate: int) -> bytes:
        data, pace = io.BytesIO(), SynthesisConfig(length_scale=_PIPER_WORDS_PER_MINUTE / rate)
        with wave.open(data, "wb") as wav:
            wav.setparams((1, 2, voice.config.sample_rate, 0, "NONE", ""))
            voice.synthesize_wav(sentence, wav, pace, set_wav_format=False)
        return data.getvalue()

    return speak


def main() -> None:
    # pyttsx3 prints to standard output.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    speak = {"espeak": espeak, "piper": piper}[sys.argv[1]](sys.argv[2])
    for line in sys.stdin.buffer:
        rate, _, sentence = line.decode().strip().partition(" ")
        wav = speak(sentence, int(rate))
        replies.write(len(wav).to_bytes(4) + wav)
        replies.flush()


if __name__ == "__main__":
    main()
