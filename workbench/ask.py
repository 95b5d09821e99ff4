"""A question about a file, with the pictures that a bridge would choose, for `saccade ask`."""

import asyncio
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import click

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.executor.renderers import LocalRenderer
from cloud_bridge.core.answer import Answer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.query import Query
from cloud_bridge.core.times import Moment
from cloud_bridge.intents.search import parse_search
from cloud_bridge.models.base import VisionModel
from cloud_bridge.retrieval.frames import FrameRetriever
from cloud_bridge.retrieval.indexer import Indexer, choose_describer
from cloud_bridge.retrieval.search import IndexSearch
from cloud_bridge.settings import AnswerSettings, IndexSettings, StorageSettings
from cloud_bridge.storage.wearers import Wearer
from saccade import pictures
from saccade.gate import GateSettings
from saccade.skills.bank import Bank
from saccade.wire import Notice
from workbench import day
from workbench.media import VideoKeyframes, frame_id, read_photo, video_renderer

_MAX_KEYFRAMES = 20_000  # a day and more


class MediaFile:
    """A photo or a video that can be asked about.

    A video is taken to end now, and each picture's id is its time in seconds.
    """

    def __init__(self, path: Path, gate: GateSettings, index: IndexSettings) -> None:
        self._path, self._index = path, index
        self._still = read_photo(path)
        self._keyframes = VideoKeyframes(gate, _MAX_KEYFRAMES)
        if self._still is None:
            self._keyframes.watch_file(path)

    async def answer(
        self, question: str, model: VisionModel, settings: AnswerSettings, bank: Bank
    ) -> Answer:
        answerer = await Answerer.load(model, settings)
        async for event in answerer.stream(await self._query(question, answerer), bank):
            if isinstance(event, Notice):
                click.echo(event.text, err=True)
            elif isinstance(event, Answer):
                answer = event
        return answer

    async def _query(self, question: str, answerer: Answerer) -> Query:
        if (still := self._still) is not None:
            photo = Evidence("0", pictures.photo(still), 0, fresh=True)
            return Query(
                question,
                [photo],
                now=datetime.now(answerer.settings.zone),
                originals=LocalRenderer(lambda _: still),
            )
        count, previews = answerer.max_keyframes(), self._keyframes.previews()
        originals = video_renderer(self._path)
        now, zone = time.time(), answerer.settings.zone
        search = parse_search(question, now, zone)
        if len(previews) <= count or not (search and answerer.policy.should_search(search)):
            return Query(
                question,
                self._keyframes.evidence(question, count),
                now=datetime.now(answerer.settings.zone),
                originals=originals,
            )
        model, embed, index = answerer.model, answerer.ranker.embed, self._index
        describer = choose_describer(index, model, embed) if search.words else None
        with (
            tempfile.TemporaryDirectory(prefix="saccade-ask-") as folder,
            closing(await asyncio.to_thread(_open_wearer, folder)) as wearer,
        ):
            await asyncio.to_thread(day.store_previews, wearer, previews, now - self._keyframes.end)
            if describer:
                await day.index_all(wearer, Indexer(describer, model, index), len(previews))
            retriever = FrameRetriever(wearer, IndexSearch(describer), Moment(now), zone)
            found = await asyncio.to_thread(answerer.retrieve_frames, question, retriever)
        evidence = [replace(each, id=frame_id(day.seconds_of(each.id))) for each in found.evidence]
        return Query(
            question,
            evidence,
            now=datetime.now(answerer.settings.zone),
            originals=originals,
            time_note=found.time_note,
        )


def _open_wearer(folder: str) -> Wearer:
    return Wearer(Path(folder, "video.db"), StorageSettings())
