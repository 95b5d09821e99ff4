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
from cloud_bridge.retrieval.frames import FrameRetriever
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
        count, previews = answerer.max_keyframes(), self._keyframes.previews()
        originals = LocalRenderer(partial(frame_at, self._path))
        now, zone = time.time(), answerer.settings.zone
        search = parse_search(question, now, zone)
        if len(previews) <= count or not (search and answerer.policy.should_search(search)):
            return Query(question, self._keyframes.evidence(question, count), originals=originals)
        model, embed = answerer.model, answerer.ranker.embed
        describer = choose_describer(index, model, embed) if search.words else None
        with (
            tempfile.TemporaryDirectory(prefix="saccade-ask-") as folder,
            closing(Wearer(Path(folder, "video.db"), StorageSettings())) as wearer,
        ):
            await asyncio.to_thread(day.lay_out, wearer, previews, now - self._keyframes.end)
            if describer:
                await day.index_all(wearer, Indexer(describer, model, index), len(previews))
            retriever = FrameRetriever(wearer, IndexSearch(describer), Moment(now), zone)
            found = await asyncio.to_thread(answerer.retrieve_frames, question, retriever)
        evidence = [replace(each, id=frame_id(day.seconds_of(each.id))) for each in found.evidence]
        return Query(question, evidence, originals=originals, time_note=found.time_note)
