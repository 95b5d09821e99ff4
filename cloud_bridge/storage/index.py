"""The store of what each keyframe shows, for search."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import simsimd
from numpy.typing import NDArray

from cloud_bridge.core.similarity import Vector
from cloud_bridge.storage.store import Store, Table, among
from saccade.database import Database, Schema

MAX_SEARCHED = 250_000  # the newest; about a month
_BLOCK = 4096
_WORD_MATCHES = 50

schema = Schema("index")
schema.add(
    "m001_index",
    """CREATE TABLE entries (
            seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, utc REAL NOT NULL,
            space TEXT NOT NULL, vector BLOB NOT NULL)""",
    "CREATE INDEX entries_by_space ON entries (id, space)",
    "CREATE VIRTUAL TABLE entry_words USING fts5(words, tokenize = 'porter unicode61')",
    """CREATE TRIGGER entry_removed AFTER DELETE ON entries BEGIN
            DELETE FROM entry_words WHERE rowid = old.seq; END""",
    """CREATE TRIGGER keyframe_unindexed AFTER DELETE ON keyframes BEGIN
            DELETE FROM entries WHERE id = old.id; END""",
    """CREATE TRIGGER keyframe_moved AFTER UPDATE OF utc ON keyframes BEGIN
            UPDATE entries SET utc = new.utc WHERE id = new.id; END""",
)


@dataclass(frozen=True)
class IndexEntry:
    """What one keyframe shows: a vector, and any words."""

    vector: Vector
    words: str = ""


@dataclass(frozen=True)
class _Block:
    """Some thousands of index entries, held in memory as arrays."""

    seqs: NDArray[np.int64]
    times: NDArray[np.float64]
    vectors: NDArray[np.int8]


def _bytewise(vector: Vector) -> NDArray[np.int8]:
    return np.round(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8)


class KeyframeIndex(Store):
    """A wearer's searchable index of keyframes, by vector and by word.

    A `space` names the model that made a vector. Vectors that were searched stay in memory, as
    bytes.
    """

    tables = (
        Table("entries", "by time", export=None),
        Table("entry_words", "by time", "keyframes.jsonl"),
    )

    def __init__(self, database: Database, moves: Callable[[], int]) -> None:
        """`moves` counts the times that keyframes were given other times."""
        super().__init__(database)
        self._moves = moves
        self._lock = threading.Lock()
        self._held_for = ("", 0)
        self._blocks: list[_Block] = []

    def waiting(self, space: str, since: float, count: int, most_novel: bool) -> list[str]:
        """Keyframes that have no entry in this space; the newest, unless the most novel."""
        query = f"""SELECT id FROM keyframes WHERE utc >= ? AND NOT EXISTS (
            SELECT 1 FROM entries INDEXED BY entries_by_space
            WHERE entries.id = keyframes.id AND space = ?)
        ORDER BY {"novelty" if most_novel else "utc"} DESC LIMIT ?"""
        return [id for (id,) in self._select(query, since, space, count)]

    def add(self, space: str, entries: dict[str, IndexEntry]) -> None:
        """One whose keyframe has gone meanwhile is left out."""
        with self._database.write() as db:
            for id, entry in entries.items():
                db.execute("DELETE FROM entries WHERE id = ?", [id])
                added = db.execute(
                    """INSERT INTO entries (id, utc, space, vector)
                    SELECT id, utc, ?, ? FROM keyframes WHERE id = ?""",
                    [space, _bytewise(entry.vector).tobytes(), id],
                )
                if added.rowcount and entry.words:
                    insert = "INSERT INTO entry_words (rowid, words) VALUES (?, ?)"
                    db.execute(insert, [added.lastrowid, entry.words])

    def cosines(
        self, space: str, vector: Vector, start: float, end: float
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The number of each entry from then, in rising order, and its cosine with the vector."""
        seqs, cosines = [np.zeros(0, np.int64)], [np.zeros(0)]
        for block in self._held(space):
            if (then := (block.times >= start) & (block.times <= end)).any():
                apart = np.asarray(simsimd.cdist(_bytewise(vector)[None], block.vectors, "cosine"))
                seqs.append(block.seqs[then])
                cosines.append(1 - apart[0][then])
        return np.concatenate(seqs), np.concatenate(cosines)

    def with_word(self, word: str, start: float, end: float) -> list[int]:
        """The numbers of the last entries from then that have it."""
        query = """SELECT seq FROM entry_words CROSS JOIN entries ON seq = entry_words.rowid
        WHERE entry_words MATCH ? AND utc BETWEEN ? AND ? ORDER BY entry_words.rowid DESC LIMIT ?"""
        literal = '"' + word.replace('"', '""') + '"'
        return [seq for (seq,) in self._select(query, literal, start, end, _WORD_MATCHES)]

    def ids(self, seqs: Sequence[int]) -> dict[int, str]:
        return dict(self._select(f"SELECT seq, id FROM entries WHERE seq {among(seqs)}", *seqs))

    def words(self, ids: Sequence[str]) -> dict[str, str]:
        joined = "entries CROSS JOIN entry_words ON entry_words.rowid = seq"
        return dict(self._select(f"SELECT id, words FROM {joined} WHERE id {among(ids)}", *ids))

    @property
    def held_bytes(self) -> int:
        return sum(block.vectors.nbytes for block in self._blocks)

    def drop_cache(self) -> None:
        with self._lock:
            self._blocks = []

    def _held(self, space: str) -> list[_Block]:
        with self._lock:
            wanted = space, self._moves()
            blocks = list(self._blocks) if wanted == self._held_for else []
            while new := self._read(space, int(blocks[-1].seqs[-1]) if blocks else 0):
                if blocks and len(blocks[-1].seqs) < _BLOCK:
                    pairs = zip(vars(blocks.pop()).values(), vars(new).values(), strict=True)
                    new = _Block(*map(np.concatenate, pairs))
                blocks.append(new)
            self._held_for, self._blocks = wanted, blocks[-MAX_SEARCHED // _BLOCK :]
            return self._blocks

    def _read(self, space: str, after: int) -> _Block | None:
        query = """SELECT seq, utc, vector FROM entries
        WHERE seq > max(?, (SELECT max(seq) FROM entries) - ?) AND space = ? ORDER BY seq LIMIT ?"""
        if not (rows := self._select(query, after, MAX_SEARCHED, space, _BLOCK)):
            return None
        seqs, times, vectors = zip(*rows, strict=True)
        matrix = np.frombuffer(b"".join(vectors), np.int8).reshape(len(rows), -1)
        return _Block(np.array(seqs), np.array(times), matrix)
