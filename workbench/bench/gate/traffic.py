"""The cost of a gate's records on a cellular link, batched as the uploader batches them."""

import math

from device.sync.client import KEEP_ALIVE_S, TLS_HANDSHAKE_BYTES, billed_bytes
from device.sync.uploader import LINGER_S
from device.system import clock
from saccade import wire
from saccade.gate import Decision
from saccade.pictures import fit
from saccade.preview import LONG_EDGE, preview, ssim

_ID = "0123456789ab-1234"
_STATUS = wire.DeviceStatus(bank=20 * "0", watched_s=99_999, metered_mb=9.9, daily_mb=50)


class Traffic:
    """A count of the bytes that a gate's decisions would cost, with the SSIM of each preview."""

    def __init__(self) -> None:
        self.bytes = 0
        self.ssim: list[float] = []
        self._batch: list[wire.Record] = []
        self._sent = -math.inf

    def add(self, now: float, decision: Decision) -> None:
        """Count one decision, made at `now`, which runs on from one clip to the next."""
        at = clock.device_time(now)
        if decision.frame:
            picture = fit(decision.frame.original(), LONG_EDGE)
            data = preview(picture)
            self.ssim.append(ssim(picture, data))
            self._batch.append(wire.Keyframe(id=_ID, at=at, novelty=0.5, picture=data))
        elif decision.again:
            self._batch.append(wire.Revisit(id=_ID, at=at, keyframe=_ID))
        if now - self._sent >= LINGER_S:
            self.send(now)

    def send(self, now: float) -> None:
        if self._batch:
            upload = wire.Upload.model_construct(
                now=clock.device_time(now),
                progress=wire.UploadCursor(store=_ID[:8], mark=999),
                status=_STATUS,
                records=self._batch,
            )
            receipt = wire.Receipt(stored=[_ID] * len(self._batch), refused={}, bank=_ID, utc=now)
            self.bytes += billed_bytes(len(wire.pack(upload)) + len(wire.pack(receipt)))
            if now - self._sent > KEEP_ALIVE_S:
                self.bytes += TLS_HANDSHAKE_BYTES
            self._batch, self._sent = [], now
