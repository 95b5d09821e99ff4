"""Speaking the replies to one turn."""

import asyncio
import logging
import os
from collections.abc import Callable

from device.voice.playback import SpeechQueue
from saccade import wire
from saccade.errors import one_line

log = logging.getLogger(__name__)


def _log_words(label: str, text: str) -> None:
    """A line of the journal cannot be erased when the wearer says "forget"."""
    private = "JOURNAL_STREAM" in os.environ and not os.isatty(2)
    log.info("%s: %s", label, f"{len(text.split())} words" if private else one_line(text))


def camera_trouble(pictured: object, paused: bool) -> str:
    return "" if pictured else "paused" if paused else "not working"


class ReplyHandler:
    """Once the wearer has interrupted, the rest is kept for "repeat", and not spoken."""

    def __init__(self, voice: SpeechQueue, late: bool, camera: Callable[[], str] = str) -> None:
        self._voice = voice
        self._camera = camera
        self._interruptions: int | None = None
        self._sentences: list[str] = []
        self.late = late
        self.silent = False
        self.received = asyncio.Event()
        self.order: wire.DeviceCommand | None = None
        self.done = False

    def hear(self, reply: wire.Reply) -> None:
        self.received.set()
        match reply:
            case wire.Heard(text=text, no_question=remark, command=order):
                _log_words("Heard", text)
                self.order = order
                if self.late and not order:
                    self._say(f"Earlier you {'said' if remark else 'asked'}: {text}")
                if not remark and (trouble := self._camera()):
                    self._say(f"The camera is {trouble}, so this is from earlier pictures.")
            case wire.Notice(text=text):
                self._voice.say(text)
            case wire.Sentence(text=text, awaited=awaited):
                _log_words("Answer", text)
                if not self._sentences:
                    self._voice.last_answer = self._sentences
                self._sentences.append(text)
                (self._voice.say if awaited else self._say)(text)
            case wire.Failed():
                log.warning("No answer: %s", one_line(reply.cause))
                if not self.silent:
                    self._voice.warn(reply.spoken)
            case wire.Done():
                self.done = True
                if self._sentences and not self.late and not self._interrupted():
                    self._voice.invites = True

    def mute_at_next_interruption(self) -> None:
        if self._interruptions is None:
            self._interruptions = self._voice.interruptions

    def _interrupted(self) -> bool:
        return self._interruptions not in (None, self._voice.interruptions)

    def _say(self, text: str) -> None:
        self.mute_at_next_interruption()
        if not self._interrupted():
            self._voice.say(text)
