"""A question with all that may be consulted to answer it, and what has been consulted."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Protocol

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.policy import SmallModelPolicy
from cloud_bridge.core.calls import OutsideCall
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.intent import Subject
from cloud_bridge.core.query import Query
from cloud_bridge.core.reading import Reading
from cloud_bridge.core.times import TimeRange, time_in_words
from cloud_bridge.perception.inspection import Inspection
from cloud_bridge.perception.quality import Photo
from cloud_bridge.perception.specialists import Specialists
from cloud_bridge.retrieval.episodes import Episode
from cloud_bridge.retrieval.frames import Candidates
from cloud_bridge.retrieval.memories import RetrievedMemories, retrieve_memories
from cloud_bridge.storage.memories import Memory, MemoryStore
from saccade.wire import Notice

ABOUT_A_READING = ("continue", "back", "restart", "spell", "text")
"""The topics that may refer to the text that was last read."""

Steps = AsyncIterator[str | Notice | Query]
"""An answer as it is made: sentences, notices, and at most one query that a model is to answer."""


class PhotoSource(Protocol):
    """A wearer's camera. It gives no picture if they have interrupted, or if it is off."""

    async def retake(self, wait_s: float) -> bytes | None:
        """Take the question's photo again. With `wait_s`, only if they move within that time."""

    async def preview(self) -> bytes | None:
        """Take a small picture that is not kept."""


@dataclass
class Inquiry:
    """A question, with the specialists, pictures and memories that can answer it.

    `photo` is the one taken for it. `candidates` gives the keyframes that may show a thing,
    and `episodes` those of a time. `earlier` is the text that was last read, and `unfinished` ends
    in the sentence that the wearer last cut off. A long text is read `in_parts` to one who listens.
    The last five fields fill as the answer is made: its calls to MCP servers, the text that it
    leaves off in, the pictures and memories that it used, and the keyframes that it summarised.
    """

    query: Query
    subject: Subject
    photo: Photo | None
    answerer: Answerer
    specialists: Specialists
    candidates: Callable[[str, int], Awaitable[Candidates]]
    memories: MemoryStore | None = None
    camera: PhotoSource | None = None
    episodes: Callable[[TimeRange], Awaitable[list[Episode]]] | None = None
    earlier: Reading | None = None
    unfinished: str = ""
    in_parts: bool = False
    calls: Sequence[OutsideCall] = ()
    reading: Reading | None = None
    pictures: dict[str, Evidence] = field(default_factory=dict)
    recalled: list[str] = field(default_factory=list)
    summarised: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._inspections: dict[str, Inspection] = {}
        self.now = self.query.now.timestamp() if self.query.now else time.time()

    @property
    def capable(self) -> bool:
        """Whether the model can be trusted to follow instructions and weigh evidence."""
        return self.answerer.model.capabilities.follows_instructions

    @property
    def today(self) -> date:
        return self.query.now.date() if self.query.now else date.today()

    @property
    def about_the_photo(self) -> bool:
        return self.photo is not None and not self.subject.past

    def when(self, age_s: float, certain: bool = True) -> str:
        zone = self.query.now.tzinfo if self.query.now else None
        words = time_in_words(self.now - age_s, self.now, zone)
        return words if certain else f"{words} or earlier"

    async def inspect(self, picture: Evidence) -> Inspection:
        if picture.id not in self._inspections:
            if self.photo and picture.id == self.photo.evidence.id:
                photo = self.photo
            else:
                photo = await asyncio.to_thread(Photo.of, picture)
            originals = self.query.originals
            self._inspections[picture.id] = Inspection(photo, self.specialists, originals)
        return self._inspections[picture.id]

    def cite(self, picture: Evidence) -> None:
        """Note that the answer rests on a picture."""
        self.pictures[picture.id] = picture

    async def retake(self, wait_s: float) -> bool:
        """Put a new photo in the place of the question's, and return whether there was one."""
        if not (self.camera and self.photo and (picture := await self.camera.retake(wait_s))):
            return False
        new = replace(self.photo.evidence, picture=picture)
        self.photo = await asyncio.to_thread(Photo.of, new)
        self._inspections.pop(new.id, None)
        evidence = [new if each.id == new.id else each for each in self.query.evidence]
        self.query = replace(self.query, evidence=evidence)
        return True

    async def all_memories(self) -> RetrievedMemories:
        def retrieve(store: MemoryStore) -> RetrievedMemories:
            vector = self.answerer.ranker.embed(self.query.question)
            return retrieve_memories(store, self.query, vector)

        store = self.memories
        return await asyncio.to_thread(retrieve, store) if store else RetrievedMemories()

    async def close_memories(self) -> RetrievedMemories:
        """The few that bear so closely on the question that they can be said as they stand."""
        policy = SmallModelPolicy(self.answerer.settings)
        return policy.narrow_memories(await self.all_memories(), self.query)

    def recall(self, memories: Sequence[Memory]) -> None:
        """Note that the answer rests on some memories."""
        self.recalled += [each.id for each in memories if each.id not in self.recalled]
