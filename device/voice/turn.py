"""One turn on the device: the wearer's question, and how far its reply has come."""

import logging
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from device.capture.loop import QuestionPhoto
from device.system import clock
from device.voice.commands import COMMANDS, CommandHandler, camera_state
from device.voice.playback import SpeechHandle, log_words
from saccade import wire
from saccade.errors import one_line

log = logging.getLogger(__name__)


def _why_no_photo(question: wire.Question, withheld: bool) -> str:
    if question.source_px:  # a photo was taken, and the power went before it was stored
        return "I lost the photo for that, so this may be from earlier pictures."
    camera = camera_state(question.paused, withheld)
    return f"The camera is {camera}, so this is from earlier pictures."


@dataclass
class DeviceTurn:
    """A question, live or from the offline queue, and what the bridge has replied so far.

    It is `late` if the wearer no longer waits for the reply. With `commands_only` the bridge only
    looks for a command in it. `received` is set by the first reply, and `done` by a good last one.
    A live turn holds its `photo`, unless a Wi-Fi code is being scanned: then `photo_withheld`.
    `photo_stored` is whether the store has the photo, and `wearer` the tag of the wearer whose
    store it is. It `replaces` the turn that was asked before the wearer went on.
    """

    question: wire.Question
    handle: SpeechHandle
    late: bool = False
    commands_only: bool = False
    photo: QuestionPhoto | None = None
    photo_withheld: bool = False
    photo_stored: bool = False
    wearer: str | None = None
    replaces: str | None = None
    received: bool = False
    heard: wire.Heard | None = None
    answer: list[str] = field(default_factory=list)
    done: bool = False

    @property
    def command(self) -> wire.DeviceCommand | None:
        return self.heard.command if self.heard else None

    @property
    def asks_nothing(self) -> bool:
        """Whether the bridge has said that this is no question, and so needs no photo."""
        return self.heard is not None and self.heard.no_question

    @property
    def asks_question(self) -> bool:
        """Whether the bridge has said that this is a question. Of noise, it says neither."""
        return self.heard is not None and not self.heard.no_question

    def is_silent(self, reply: wire.Reply) -> bool:
        """Whether the reply is only a step on the way, which gives the wearer nothing to hear."""
        if isinstance(reply, wire.Heard):
            return self.photo is not None and not reply.no_question
        return isinstance(reply, wire.Received | wire.WantViews)

    def update_question(self, **fields: object) -> None:
        self.question = self.question.model_copy(update=fields)

    def set_photo(self, photo: QuestionPhoto) -> None:
        self.photo = photo
        self.update_question(photo=photo.reduced, source_px=photo.long_edge)

    def ask(self, streamed: bool = False, overlaps: str = "") -> wire.Ask:
        """The message that asks for the reply. If `streamed`, speech and photo went before it."""
        speech = b"" if streamed else self.question.speech
        photo = None if streamed or self.commands_only else self.question.photo
        return wire.Ask(
            now=clock.device_time(),
            question=self.question.model_copy(update={"speech": speech, "photo": photo}),
            renders=True,
            takes_photos=self.photo is not None and not self.late,
            takes_commands=True,
            commands=list(COMMANDS),
            takes_announcements=True,
            do_not_disturb=self.handle.queue.preferences.do_not_disturb,
            streamed=streamed,
            commands_only=self.commands_only,
            overlaps=overlaps,
            unfinished=self.handle.queue.unfinished[-1000:],
            wearer=self.wearer,
            replaces=self.replaces,
        )

    async def in_one_message(self) -> AsyncIterator[wire.Ask]:
        """The whole question, timed at the moment when the connection is ready for it."""
        yield self.ask()

    def on_reply(self, reply: wire.Reply) -> None:
        """Speak one of the bridge's replies, and note what it says of the turn."""
        self.received = True
        match reply:
            case wire.Heard(text=text):
                log_words("Heard", text)
                self.heard = reply
                if self.late and not self.command:
                    self._recall(reply)
                if self.asks_question and not self.question.photo:
                    self.handle.say(_why_no_photo(self.question, self.photo_withheld))
            case wire.Notice(text=text):
                self.handle.queue.say(text)
            case wire.Sentence(text=text) if self.command:
                log_words("Answer", text)
                self.answer.append(text)  # for `carry_out`
            case wire.Sentence(text=text):
                log_words("Answer", text)
                if not self.answer:
                    self.handle.queue.last_answer = self.answer
                self.answer.append(text)  # even after an interruption, for "repeat"
                if reply.awaited:
                    self.handle.queue.say(text)
                else:
                    self.handle.say(text)
            case wire.Failed():
                log.warning("No answer: %s", one_line(reply.cause))
                if not self.commands_only:
                    self.handle.queue.warn(reply.spoken)
            case wire.Done():
                self.done = True
                self.handle.invites_follow_up = self._asks_wearer() or (
                    bool(self.answer) and not (self.late or self.command)
                )

    async def carry_out(self, commands: CommandHandler) -> None:
        """Carry out the command, if there is one, and then say the sentences that came with it."""
        if not (self.heard and self.command):
            return
        if self.late and (self.answer or self.command.request):
            self._recall(self.heard)
        await commands.execute(self.command, self.handle, self.late)
        if self.answer:
            self.handle.queue.last_answer = self.answer
        for sentence in self.answer:
            self.handle.say(sentence)

    def _recall(self, heard: wire.Heard) -> None:
        self.handle.say(f"Earlier you {'said' if heard.no_question else 'asked'}: {heard.text}")

    def _asks_wearer(self) -> bool:
        """Whether the bridge ends by asking for something, such as the length of an erasure."""
        return self.asks_nothing and bool(self.answer) and self.answer[-1].endswith("?")
