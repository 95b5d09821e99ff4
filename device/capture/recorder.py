"""From frames, through the gate, to records in the store."""

from collections import OrderedDict
from dataclasses import dataclass

from device.storage.store import DeviceStore
from device.system import clock
from device.system.process import FULL_SIZE
from saccade import pictures, wire
from saccade.frames import Frame
from saccade.gate import Decision, Gate, GateSettings, Verdict, make_gate
from saccade.preview import preview

ORIGINAL_QUALITY = 80
_IDS_KEPT = 1000  # more than the gate remembers views


@dataclass(frozen=True)
class CapturePolicy:
    """What the bank, the allowance and the heat ask of the gate and the camera just now."""

    settings: GateSettings
    thrift: float = 1.0
    slowdown: int = 1


class KeyframeRecorder:
    """It blocks, and belongs to the camera's thread."""

    def __init__(self, store: DeviceStore, rotate: int) -> None:
        self._store = store
        self._rotate = rotate
        self._gate: Gate | None = None
        self._settings: GateSettings | None = None
        self._ids: OrderedDict[float, str] = OrderedDict()

    def see(self, frame: Frame | None, pace: CapturePolicy) -> Verdict:
        """No frame means that the stream has ended."""
        if self._gate is None or pace.settings != self._settings:
            held = self._gate.flush() if self._gate else None
            self._gate, self._settings = make_gate(pace.settings), pace.settings
            if held:
                return self._store_what(held)
        self._gate.thrift = pace.thrift
        return self._store_what(self._gate.see(frame) if frame else self._gate.flush())

    def start_afresh(self) -> None:
        """Drop the frame that is held, and the memory of views."""
        self._gate = None
        self._ids.clear()

    def _store_what(self, decision: Decision) -> Verdict:
        if frame := decision.frame:
            with FULL_SIZE:
                small, original = self._encoded(frame)
            keyframe = wire.Keyframe(
                id=self._store.new_id(),
                at=clock.stamp(frame.t),
                novelty=decision.novelty,
                picture=small,
            )
            self._store.add_keyframe(keyframe, original)
            self._ids[frame.t] = keyframe.id
            if len(self._ids) > _IDS_KEPT:
                self._ids.popitem(last=False)
        elif (again := decision.again) and (known := self._ids.get(again.pictured)):
            at = clock.stamp(again.t)
            self._store.add_return(wire.Revisit(id=self._store.new_id(), at=at, keyframe=known))
        return decision.verdict

    def _encoded(self, frame: Frame) -> tuple[bytes, bytes]:
        picture = pictures.turn(frame.original(), self._rotate)
        return preview(picture), pictures.encode(picture, "jpeg", ORIGINAL_QUALITY)
