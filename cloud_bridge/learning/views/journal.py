"""A run's model calls on disk. To resume is to run again, and find the replies here."""

import asyncio
import hashlib
import json
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import astuple
from pathlib import Path
from typing import Any, Literal

import sqlite_utils
from sqlite_utils import Migrations

from cloud_bridge.core.prompt import Prompt, Usage
from cloud_bridge.models.base import ModelEvent, VisionModel
from cloud_bridge.storage.runs import open_run
from saccade.skills.skill import content_hash

FILE_NAME = "journal.db"

Fact = Literal["tested", "played", "left out"]

schema = Migrations("journal")


@schema()
def m001_journal(db: sqlite_utils.Database) -> None:
    for statement in (
        "CREATE TABLE conditions (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE TABLE calls (key TEXT PRIMARY KEY, reply TEXT NOT NULL, usage TEXT NOT NULL)",
        "CREATE TABLE pictures (digest TEXT PRIMARY KEY, jpeg BLOB NOT NULL)",
        "CREATE TABLE facts (kind TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (kind, name))",
    ):
        db.execute(statement)


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


class Journal:
    def __init__(self, folder: Path, conditions: Mapping[str, Any]) -> None:
        self.database = open_run(folder / FILE_NAME, schema, "calls", conditions)

    def recall(self, key: str) -> tuple[str, Usage] | None:
        with self.database.read() as db:
            row = db.execute("SELECT reply, usage FROM calls WHERE key = ?", [key]).fetchone()
        return (json.loads(row[0]), Usage(*json.loads(row[1]))) if row else None

    def record(self, key: str, reply: str, usage: Usage) -> None:
        with self.database.write() as db:
            row = [key, json.dumps(reply), json.dumps(astuple(usage))]
            db.execute("REPLACE INTO calls VALUES (?, ?, ?)", row)

    def spent(self) -> tuple[int, float | None]:
        """Calls and dollars. The dollars are unknown if those of any call are."""
        with self.database.read() as db:
            costs = [
                Usage(*json.loads(u)).dollars for (u,) in db.execute("SELECT usage FROM calls")
            ]
        return len(costs), None if None in costs else sum(filter(None, costs))

    def keep(self, jpeg: bytes) -> str:
        with self.database.write() as db:
            db.execute("INSERT OR IGNORE INTO pictures VALUES (?, ?)", [digest_of(jpeg), jpeg])
        return digest_of(jpeg)

    def picture(self, digest: str) -> bytes:
        with self.database.read() as db:
            rows = db.execute("SELECT jpeg FROM pictures WHERE digest = ?", [digest])
            return bytes(rows.fetchone()[0])

    def drop_pictures(self) -> None:
        """They are nearly all of its size, and a later run makes them again."""
        with self.database.write() as db:
            db.execute("DELETE FROM pictures")
        db.vacuum()

    def note(self, kind: Fact, names: Iterable[str] = ()) -> set[str]:
        """Returns all of that kind, these among them."""
        with self.database.write() as db:
            db.conn.executemany("REPLACE INTO facts VALUES (?, ?)", [(kind, n) for n in names])
            return {name for (name,) in db.execute("SELECT name FROM facts WHERE kind = ?", [kind])}


class CachedModel(VisionModel):
    """A model whose replies are kept in a run's journal, so that it is asked nothing twice."""

    def __init__(self, model: VisionModel, journal: Journal) -> None:
        self.name, self.capabilities = model.name, model.capabilities
        self._model, self._journal = model, journal

    async def stream(self, prompt: Prompt) -> AsyncIterator[ModelEvent]:
        pictures = [(each.caption, digest_of(each.jpeg), each.coarse) for each in prompt.pictures]
        words = [prompt.instructions, prompt.question, prompt.notes, prompt.reply_tokens]
        key = content_hash([self.name, words, pictures])
        if not (call := await asyncio.to_thread(self._journal.recall, key)):
            events = [event async for event in self._model.stream(prompt)]
            text = "".join(event for event in events if isinstance(event, str))
            call = text, next(event for event in events if isinstance(event, Usage))
            recording = asyncio.create_task(asyncio.to_thread(self._journal.record, key, *call))
            try:
                await asyncio.shield(recording)
            finally:
                await recording  # it is paid for, so a run that is stopping still keeps it
        for part in call:
            yield part
