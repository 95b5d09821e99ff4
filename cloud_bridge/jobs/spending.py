"""The sums of a wearer's spending in data and money, for the page. Each function blocks."""

import time
from dataclasses import dataclass
from statistics import fmean
from typing import get_args

from cloud_bridge.core.images import pixels_of
from cloud_bridge.core.times import DAY_S
from cloud_bridge.models import prices
from cloud_bridge.models.base import VisionModel
from cloud_bridge.settings import AnswerSettings, BridgeSettings
from cloud_bridge.storage.ledger import JobName
from cloud_bridge.storage.wearers import Wearer
from saccade.pictures import encode

_SAMPLE = 12
_STREAM_QUALITY = 50  # as in the gate's benchmark


@dataclass(frozen=True)
class PeriodSpending:
    """The data and money spent in so many days, beside a stream of one frame a second.

    The stream's figures are estimates, and None where nothing is known to make them from.
    """

    days: int
    bytes: float
    dollars: float
    unpriced: int
    watched_s: float
    stream_bytes: float | None
    stream_dollars: float | None


@dataclass(frozen=True)
class JobSpending:
    """One job's spending in 24 hours. `ceiling` is the bridge's cap, and `own` the owner's.

    What is `counted` against the cap is the known `dollars`, and estimates for `unpriced` calls.
    """

    job: JobName
    calls: int
    dollars: float
    unpriced: int
    counted: float
    ceiling: float | None
    own: float | None
    cap: float


def ceiling(settings: BridgeSettings, job: JobName) -> float | None:
    dollars: float | None = getattr(settings, job).daily_dollars
    return dollars


def of_job(wearer: Wearer, settings: BridgeSettings, job: JobName) -> JobSpending:
    ledger, most = wearer.ledger(job), ceiling(settings, job)
    return JobSpending(
        job, *ledger.spent(), ledger.counted(), most, ledger.own_cap(), ledger.cap(most)
    )


def over(wearer: Wearer, model: VisionModel, settings: AnswerSettings, days: int) -> PeriodSpending:
    """The spending in so many days.

    The stream has frames like these, each shown to the model once.
    """
    size, watched_s = wearer.device_status.traffic(days)
    spent = [wearer.ledger(job).spent(days) for job in get_args(JobName)]
    sample = wearer.timeline.spread(time.time() - days * DAY_S, time.time(), _SAMPLE)
    frames = [pixels_of(p) for each in sample if (p := wearer.timeline.picture(each.id))]
    stream_bytes = stream_dollars = None
    if frames and watched_s:
        stream_bytes = watched_s * fmean(len(encode(f, "jpeg", _STREAM_QUALITY)) for f in frames)
        height, width = frames[0].shape[:2]
        tokens = prices.picture_tokens(model.name, width, height, settings.coarse_previews)
        if (each_frame := prices.dollars(model, tokens, 0)) is not None:
            stream_dollars = watched_s * each_frame
    dollars, unpriced = sum(each[1] for each in spent), sum(each[2] for each in spent)
    return PeriodSpending(days, size, dollars, unpriced, watched_s, stream_bytes, stream_dollars)
