"""A wearer's words about reminders, taken through both sides' code with no link and no waiting."""

from cloud_bridge.core.intent import DialogueState
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.reminder_replies import NAMING_ACTIONS, SETTING_ACTIONS
from cloud_bridge.pipeline.handlers.reminders import handle_reminder
from device.voice.reminders.requests import ReminderRequestHandler
from device.voice.reminders.rings import RingSchedule
from saccade import wire
from saccade.reminders import Now
from tests.support import LONDON, MONDAY


class Diary:
    """It begins at three on a Monday afternoon in London, 100 s after a boot."""

    def __init__(self, recognizer, utc=MONDAY):
        self.recognizer, self.now = recognizer, Now(utc, wire.DeviceTime(boot="b", t=100))
        self.stored, self.turns, self.rings, self.heard = {}, [], RingSchedule(), {}

    def say(self, words, late_s=0):
        asked = wire.DeviceTime(boot=self.now.at.boot, t=self.now.at.t - late_s)
        record = TurnRecord(id=f"q{len(self.turns)}", device="ada", asked_at=self.now.utc - late_s)
        record.at, record.question, record.kind = asked, words, "reminder"
        intent = self.recognizer.recognize(words, self._state())
        assert intent.kind == "reminder", intent
        handle_reminder(record, intent, self.turns[-3:], LONDON)
        self.turns.append(record)
        if not record.command:
            return record.response
        request = wire.unpack(wire.DeviceCommand, wire.pack(record.command)).request
        stored, heard, self.heard = [*self.stored.values()], [*self.heard.values()], {}
        result = ReminderRequestHandler(
            request, stored, self.now, bool(late_s), [] if late_s else heard
        ).carry_out()
        self._store(result.changed)
        for id, length_s in result.snoozed.items():
            self.rings.snooze(id, self.now.at.t + length_s)
        return " ".join(result.sentences)

    def wait(self, seconds):
        """Each ring meanwhile, after the seconds at which it came."""
        began, rung = self.now.utc, []
        while True:
            ring = self.rings.take([*self.stored.values()], self.now)
            self._store(ring.changed)
            rung += [(round(self.now.utc - began), words) for _, words in ring.rung]
            self.heard |= {each.id: each for each, _ in ring.rung}
            if (left_s := began + seconds - self.now.utc) <= 0:
                return rung
            self.jump(min(self.rings.next_in_s([*self.stored.values()], self.now), left_s))

    def jump(self, seconds, clock_s=0):
        """Time passes with nothing ringing, and the wall clock also steps by `clock_s`."""
        at = wire.DeviceTime(boot=self.now.at.boot, t=self.now.at.t + seconds)
        self.now = Now(self.now.utc + seconds + clock_s, at, self.now.zone)

    def reboot(self, off_s):
        at = wire.DeviceTime(boot=f"{self.now.at.boot}b"[-64:], t=100)
        self.now, self.rings = Now(self.now.utc + off_s, at, self.now.zone), RingSchedule()

    def _store(self, changed):
        for each in changed:
            self.stored.pop(each.id, None)
            self.stored[each.id] = wire.unpack(wire.Reminder, wire.pack(each))

    def _state(self):
        if not self.turns or self.now.utc - self.turns[-1].asked_at > 60:
            return DialogueState()
        last = self.turns[-1]
        action = None if self.heard else last.reminder_action
        return DialogueState(
            last.awaits,
            just_set="reminder" if action in SETTING_ACTIONS else None,
            just_named=action in NAMING_ACTIONS,
        )
