"""The store of what each keyframe shows, for search."""

import re
import threading
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import simsimd
import snowballstemmer
from numpy.typing import NDArray

from cloud_bridge.core.similarity import Vector
from cloud_bridge.storage.store import Store, Table, among
from saccade.database import Database, Schema
from saccade.sqlite import sqlite_utils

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


@schema(name="m002_plain_words")
def _plain_words(db: sqlite_utils.Database) -> None:
    """Replace the full-text index, which keeps a deleted word until all of it is rewritten."""
    rows = db.execute("SELECT rowid, words FROM entry_words").fetchall()
    db.execute("DROP TABLE entry_words")
    db.execute("CREATE TABLE entry_words (entry INTEGER PRIMARY KEY, words TEXT, stems TEXT)")
    stemmed = ((entry, words, _stems(words)) for entry, words in rows)
    db.conn.executemany("INSERT INTO entry_words VALUES (?, ?, ?)", stemmed)


@dataclass(frozen=True)
class IndexEntry:
    """What one keyframe shows: a vector, and any words."""

    vector: Vector
    words: str = ""


@dataclass(frozen=True)
class _Block:
    """Some thousands of index entries, held in memory as arrays.

    `stems` has the stems of all their words, and `lengths` each entry's share of that.
    """

    seqs: NDArray[np.int64]
    times: NDArray[np.float64]
    vectors: NDArray[np.int8]
    lengths: NDArray[np.int64]
    stems: bytes

    def followed_by(self, other: "_Block") -> "_Block":
        return _Block(
            np.concatenate([self.seqs, other.seqs]),
            np.concatenate([self.times, other.times]),
            np.concatenate([self.vectors, other.vectors]),
            np.concatenate([self.lengths, other.lengths]),
            self.stems + other.stems,
        )

    def having(self, stems: bytes) -> NDArray[np.intp]:
        """The places of the entries that have these stems."""
        found = [each.start() for each in re.finditer(re.escape(stems), self.stems)]
        return np.unique(np.searchsorted(self.lengths.cumsum(), found, "right"))


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    stem: str = snowballstemmer.stemmer("porter").stemWord(word)  # a stemmer is not thread-safe
    return stem


def _stems(text: str) -> str:
    """The stems of a text's words, without accents, each with a space on both sides."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return "".join(f" {_stem(word)} " for word in re.findall(r"[^\W_]+", bare))


def _bytewise(vector: Vector) -> NDArray[np.int8]:
    return np.round(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8)


class KeyframeIndex(Store):
    """A wearer's searchable index of keyframes, by vector and by word.

    A `space` names the model that made a vector. Entries that were searched stay in memory.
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
                    row = [added.lastrowid, entry.words, _stems(entry.words)]
                    db.execute("INSERT INTO entry_words VALUES (?, ?, ?)", row)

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

    def with_word(self, space: str, word: str, start: float, end: float) -> list[int]:
        """The numbers of the last entries from then that have it."""
        stems, seqs = _stems(word).encode(), list[int]()
        for block in reversed(self._held(space) if stems else []):
            places = block.having(stems)
            then = (block.times[places] >= start) & (block.times[places] <= end)
            seqs += block.seqs[places[then]][::-1].tolist()
            if len(seqs) >= _WORD_MATCHES:
                break
        return seqs[:_WORD_MATCHES]

    def ids(self, seqs: Sequence[int]) -> dict[int, str]:
        return dict(self._select(f"SELECT seq, id FROM entries WHERE seq {among(seqs)}", *seqs))

    def vectors(self, space: str, ids: Sequence[str]) -> dict[str, NDArray[np.int8]]:
        """Those of these keyframes that have been described. Their lengths mean nothing."""
        rows = self._select(
            f"SELECT id, vector FROM entries WHERE space = ? AND id {among(ids)}", space, *ids
        )
        return {id: np.frombuffer(vector, np.int8) for id, vector in rows if any(vector)}

    def words(self, ids: Sequence[str]) -> dict[str, str]:
        joined = "entries CROSS JOIN entry_words ON entry_words.rowid = seq"
        return dict(self._select(f"SELECT id, words FROM {joined} WHERE id {among(ids)}", *ids))

    @property
    def held_bytes(self) -> int:
        return sum(block.vectors.nbytes + len(block.stems) for block in self._blocks)

    def drop_cache(self) -> None:
        with self._lock:
            self._blocks = []

    def _held(self, space: str) -> list[_Block]:
        with self._lock:
            wanted = space, self._moves()
            blocks = list(self._blocks) if wanted == self._held_for else []
            while new := self._read(space, int(blocks[-1].seqs[-1]) if blocks else 0):
                if blocks and len(blocks[-1].seqs) < _BLOCK:
                    new = blocks.pop().followed_by(new)
                blocks.append(new)
            self._held_for, self._blocks = wanted, blocks[-MAX_SEARCHED // _BLOCK :]
            return self._blocks

    def _read(self, space: str, after: int) -> _Block | None:
        query = """SELECT seq, utc, vector, CAST(coalesce(stems, '') AS BLOB)
        FROM entries LEFT JOIN entry_words ON entry = seq
        WHERE seq > max(?, (SELECT max(seq) FROM entries) - ?) AND space = ? ORDER BY seq LIMIT ?"""
        if not (rows := self._select(query, after, MAX_SEARCHED, space, _BLOCK)):
            return None
        seqs, times, vectors, stems = zip(*rows, strict=True)
        matrix = np.frombuffer(b"".join(vectors), np.int8).reshape(len(rows), -1)
        lengths = np.array([*map(len, stems)])
        return _Block(np.array(seqs), np.array(times), matrix, lengths, b"".join(stems))
