"""The erasures that glasses upload: how much one may take, and the proof of an owner's deletion.

A device's token may erase what its wearer may by voice: up to a week, and nothing that is still to
come. For more, it must show that the bridge itself logged the deletion.
"""

import hmac
import json
from collections.abc import Sequence
from dataclasses import dataclass

from cloud_bridge.core.times import DAY_S
from cloud_bridge.privacy.erasure import apply_deletion, erase
from cloud_bridge.storage.wearers import Wearer
from saccade.errors import SaccadeError
from saccade.wire import BootSpan, Deletion, DeletionProof, DeviceTime, Erasure

MAX_ERASED_S = 7 * DAY_S
PROMPTLY_S = 120  # a length that is given this soon after it was asked for takes the wait too
_LONGEST_S = MAX_ERASED_S + PROMPTLY_S + 1
_CLOCK_ERROR_S = 120


def signed(wearer: Wearer, erasure: Erasure, whole: bool, keys: Sequence[str]) -> Erasure:
    """An owner's deletion with its proof, for glasses to keep."""
    text = json.dumps([wearer.name, erasure.id, erasure.utc, whole]).encode()
    signatures = [hmac.digest(key.encode(), text, "sha256")[:16].hex() for key in keys]
    proof = DeletionProof(whole=whole, signatures=signatures)
    return erasure.model_copy(update={"proof": proof})


@dataclass
class UploadedErasures:
    """The judge of one upload's erasures. Its `now` was shortly before `arrived`, in UTC.

    `keys` are those that sign this wearer's deletions. Every method blocks.
    """

    wearer: Wearer
    now: DeviceTime
    arrived: float
    keys: Sequence[str]

    def carry_out(self, erasures: Sequence[Erasure]) -> dict[str, str]:
        """Carry out those that are new and allowed. Return why each of the others is refused."""
        if not erasures:
            return {}
        wearer, refused = self.wearer, {}
        logged, deletions = wearer.erasures.all(), wearer.erasures.deletions()
        for erasure in (each for each in erasures if each.id not in deletions):
            bare = erasure.model_copy(update={"proof": None})
            if erasure.proof and self._is_proved(erasure, erasure.proof):
                apply_deletion(wearer, _as_deletion(bare), erasure.proof.whole)
                continue
            try:
                allowed = self._bounded(bare)
            except SaccadeError as error:
                refused[erasure.id] = str(error)
                continue
            if allowed.by_owner:
                apply_deletion(wearer, _as_deletion(allowed), whole=False)
            elif allowed not in logged:
                erase(wearer, allowed)
        return refused

    def end_logged_spans(self) -> None:
        """Cut short any logged erasure that would take what this device is yet to see."""
        for erasure in self.wearer.erasures.all():
            if not erasure.by_owner and any(s.end > self._end(s, erasure) for s in erasure.spans):
                spans = self._ended_spans(erasure)
                self.wearer.erasures.add(erasure.model_copy(update={"spans": spans}))

    def _is_proved(self, erasure: Erasure, proof: DeletionProof) -> bool:
        own = signed(self.wearer, erasure, proof.whole, self.keys).proof
        pairs = ((a, b) for a in proof.signatures for b in (own.signatures if own else ()))
        return any(hmac.compare_digest(*pair) for pair in pairs)

    def _bounded(self, erasure: Erasure) -> Erasure:
        """An erasure without what came after it. One that is still too long is an error."""
        (own, *guesses), utc = self._ended_spans(erasure), erasure.utc
        if utc:
            started = self._started(own.boot)
            if started is not None and utc[1] > started + own.end + _CLOCK_ERROR_S:
                utc = started + own.start, started + own.end  # a clock that was ahead dated it
            utc = utc[0], min(utc[1], self.arrived)
        if max(own.end - own.start, utc[1] - utc[0] if utc else 0) > _LONGEST_S:
            raise SaccadeError("it is longer than a week, and this bridge has not signed it")
        spans = [own, *self._within_a_week(own, guesses)]
        return erasure.model_copy(update={"spans": spans, "utc": utc})

    def _within_a_week(self, own: BootSpan, guesses: list[BootSpan]) -> list[BootSpan]:
        """The device's guesses at earlier boots, without what is surely over a week before."""
        dates = {span.boot: self._started(span.boot) for span in (own, *guesses)}
        known = [(own.boot, own.end), *((each.boot, max(each.start, 0)) for each in guesses)]
        times = [started + t for boot, t in known if (started := dates[boot]) is not None]
        spans = []
        for guess in guesses:
            start, end = guess.start, min(guess.end, guess.start + _LONGEST_S)
            if (started := dates[guess.boot]) is not None:
                start = max(start, max(times) - _LONGEST_S - started)
                end = min(end, self.arrived - started)  # it may be of other glasses, still running
            spans.append(BootSpan(boot=guess.boot, start=start, end=end))
        return spans

    def _ended_spans(self, erasure: Erasure) -> list[BootSpan]:
        return [s.model_copy(update={"end": self._end(s, erasure)}) for s in erasure.spans]

    def _end(self, span: BootSpan, erasure: Erasure) -> float:
        """A span ends no later than its erasure was spoken, or is uploaded."""
        return min([span.end, *(at.t for at in (erasure.at, self.now) if at.boot == span.boot)])

    def _started(self, boot: str) -> float | None:
        moment = self.wearer.timeline.locate(DeviceTime(boot=boot, t=0), self.now)
        if moment.certain:
            return moment.utc
        # A full disk may have kept the present boot out of the timeline.
        return self.arrived - self.now.t if boot == self.now.boot else None


def _as_deletion(erasure: Erasure) -> Erasure:
    """Only the id and the time range of a deletion count, since only those are signed."""
    start, end = erasure.utc or (0, 0)
    return Deletion(id=erasure.id, start=start, end=end).as_erasure()
