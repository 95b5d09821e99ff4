"""A question about a file, with the pictures that a bridge would choose for it."""

import asyncio
import tempfile
import time
from collections import deque
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.executor.renderers import LocalRenderer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.query import Query
from cloud_bridge.core.times import Moment
from cloud_bridge.intents.search import parse_search
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.retrieval.frames import retrieve_frames
from cloud_bridge.retrieval.indexer import Indexer, choose_describer
from cloud_bridge.retrieval.search import IndexSearch
from cloud_bridge.settings import IndexSettings, StorageSettings
from cloud_bridge.storage.wearers import Wearer
from saccade import pictures
from saccade.gate import GateSettings
from workbench import day
from workbench.media import FPS, Keyframes, frame_at, frame_id, read_photo
from workbench.progress import watch

_MOST_KEYFRAMES = 20_000  # a day and more


class Medium:
    """A video is taken to end now. Each picture's id is its time in seconds."""

    def __init__(self, path: Path, gate: GateSettings) -> None:
        self._path = path
        self._still = read_photo(path)
        self._keyframes = Keyframes(gate, _MOST_KEYFRAMES)
        if self._still is None:
            deque(self._keyframes.watch(watch(path, FPS)), maxlen=0)

    async def query(self, question: str, answerer: Answerer, index: IndexSettings) -> Query:
        if (still := self._still) is not None:
            photo = Evidence("0", pictures.photo(still), 0, fresh=True)
            return Query(question, [photo], originals=LocalRenderer(lambda _: still))
        count = min(answerer.settings.keyframes, answerer.model.max_pictures)
        originals, previews = (
            LocalRenderer(partial(frame_at, self._path)),
            self._keyframes.previews(),
        )
        now, zone = time.time(), answerer.settings.zone
        sought = parse_search(question, now, zone)
        if (
            len(previews) <= count
            or not sought
            or (answerer.model.small and not sought.surely_past)
        ):
            return Query(question, self._keyframes.evidence(question, count), originals=originals)
        describer = choose_describer(index, answerer) if sought.words else None
        with (
            tempfile.TemporaryDirectory(prefix="saccade-ask-") as folder,
            closing(Wearer(Path(folder, "video.db"), StorageSettings())) as wearer,
        ):
            await asyncio.to_thread(day.lay_out, wearer, previews, now - self._keyframes.end)
            if describer:
                indexer = Indexer(describer, answerer.model, index, ForegroundActivity())
                await day.index_all(wearer, indexer, len(previews))
            parts = (wearer, IndexSearch(describer), answerer)
            found = await asyncio.to_thread(
                retrieve_frames, *parts, question, None, Moment(now), zone
            )
        evidence = [replace(each, id=frame_id(day.seconds_of(each.id))) for each in found.evidence]
        return Query(question, evidence, originals=originals, seen=found.seen)
