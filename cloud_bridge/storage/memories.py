"""The store of what a wearer has told the glasses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cloud_bridge.core.similarity import EMBEDDING_SIZE, Vector
from cloud_bridge.storage.store import Store, Table, among
from saccade.database import Database, Schema
from saccade.errors import SaccadeError

MAX_FACTS = 1000
MAX_FACT_CHARS = 400
_CANDIDATES = 100
_RESTAMP = "UPDATE memory_stamp SET stamp = random();"
_FIELDS = "id, kind, question, text, at"

MemoryKind = Literal["fact", "confirmed", "corrected"]

schema = Schema("memories")
schema.add(
    "m001_memories",
    """CREATE TABLE memories (
            seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
            question TEXT NOT NULL, text TEXT NOT NULL, at REAL NOT NULL, vector BLOB NOT NULL)""",
    "CREATE INDEX memories_by_kind ON memories (kind)",
    "CREATE TABLE memory_views (seq INTEGER PRIMARY KEY, view BLOB NOT NULL)",
    # Random, so that no process mistakes a change that was rolled back for a later one.
    "CREATE TABLE memory_stamp AS SELECT 0 AS stamp",
    f"CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN {_RESTAMP} END",
    f"""CREATE TRIGGER memory_removed AFTER DELETE ON memories BEGIN {_RESTAMP}
        DELETE FROM memory_views WHERE seq = old.seq; END""",
)
schema.add("m002_by_time", "CREATE INDEX memories_by_time ON memories (at)")


@dataclass(frozen=True)
class Memory:
    """A fact, or an answer that the wearer confirmed or corrected.

    `at` is when the wearer said it. An answer has its question's id; a fact has no question.
    """

    id: str
    kind: MemoryKind
    question: str
    text: str
    at: float


@dataclass(frozen=True)
class MemoryMatch:
    """A memory that a search found, with its nearness and the descriptor of its picture."""

    memory: Memory
    cosine: float
    descriptor: bytes | None = None


@dataclass(frozen=True)
class _Index:
    """The vectors of all memories, held in memory until the `stamp` changes."""

    stamp: int
    seqs: NDArray[np.int64]
    times: NDArray[np.float64]
    vectors: Vector
    facts: list[Memory]
    fact_vectors: Vector


class MemoryStore(Store):
    """A wearer's memories, searchable by meaning.

    The vectors are held in memory, and read again whenever any process has changed them.
    """

    tables = (
        Table("memories", "by time", "memories.jsonl", _FIELDS),
        Table("memory_views", "by time", export=None),
        Table("memory_stamp", "never", export=None),
    )

    def __init__(self, database: Database, kept: int) -> None:
        super().__init__(database)
        self._kept = kept
        self._held: _Index | None = None

    def add(self, memory: Memory, vector: Vector, descriptor: bytes | None = None) -> None:
        """Store a memory, in place of one with its id or the same fact.

        Only old answers make room.
        """
        with self._database.write() as db:
            self.remove(memory.id)
            if memory.kind == "fact":
                same = "DELETE FROM memories WHERE kind = 'fact' AND lower(text) = lower(?)"
                db.execute(same, [memory.text])
                if db["memories"].count_where("kind = 'fact'") >= MAX_FACTS:
                    raise SaccadeError(
                        f"{MAX_FACTS:,} facts are stored already, which is the limit",
                        "I can't remember any more facts. Tell me to forget some.",
                    )
            seq = db.execute(
                f"INSERT INTO memories ({_FIELDS}, vector) VALUES (?, ?, ?, ?, ?, ?)",
                [*vars(memory).values(), vector.astype("<f2").tobytes()],
            ).lastrowid
            if descriptor:
                db.execute("INSERT INTO memory_views VALUES (?, ?)", [seq, descriptor])
            db.execute(
                "DELETE FROM memories WHERE seq <= ? - ? AND kind IN ('confirmed', 'corrected')",
                [seq, self._kept],
            )

    def remove(self, id: str) -> None:
        self._execute("DELETE FROM memories WHERE id = ?", id)

    def remove_question(self, memory: Memory) -> None:
        """Keep only a correction's own words."""
        self.add(replace(memory, question=""), np.zeros(EMBEDDING_SIZE, np.float32))

    def remove_descriptor(self, id: str) -> None:
        delete = "DELETE FROM memory_views WHERE seq = (SELECT seq FROM memories WHERE id = ?)"
        self._execute(delete, id)

    def get(self, id: str) -> Memory | None:
        return next(iter(self._where("id = ?", id)), None)

    def all(self) -> list[Memory]:
        return self._where("1 ORDER BY at, seq")

    def between(self, start: float, end: float) -> list[Memory]:
        return self._where("at BETWEEN ? AND ? ORDER BY at", start, end)

    def last_told(self, since: float, until: float) -> Memory | None:
        latest = "at BETWEEN ? AND ? ORDER BY at DESC, seq DESC LIMIT 1"
        return next(iter(self._where(latest, since, until)), None)

    def facts(self, vector: Vector, before: float) -> list[MemoryMatch]:
        """All that had been told by then, the nearest first."""
        index = self.load()
        cosines = (index.fact_vectors @ vector).tolist()
        matches = (MemoryMatch(*pair) for pair in zip(index.facts, cosines, strict=True))
        return sorted((m for m in matches if m.memory.at <= before), key=lambda m: -m.cosine)

    def answers(self, vector: Vector, least: float, before: float) -> list[MemoryMatch]:
        """The nearest hundred at most. Of equals, the newest come first."""
        index = self.load()
        cosines = np.einsum("ij,j", index.vectors, vector)  # BLAS would wake its threads
        near = np.flatnonzero((cosines >= least) & (index.times <= before))
        best = near[np.lexsort((-index.times[near], -cosines[near].round(2)))[:_CANDIDATES]]
        return list(self._matches(index.seqs[best].tolist(), cosines[best].tolist()))

    def related(self, questions: Vector, least: float) -> list[Memory]:
        """The answers and facts that are near any of the questions, the nearest first."""
        found = [match for each in questions for match in self.answers(each, least, np.inf)]
        found += [m for each in questions for m in self.facts(each, np.inf) if m.cosine >= least]
        return list(dict.fromkeys(m.memory for m in sorted(found, key=lambda m: -m.cosine)))

    def load(self) -> _Index:
        with self._database.read() as db:
            (stamp,) = db.execute("SELECT stamp FROM memory_stamp").fetchone()
            if self._held is None or self._held.stamp != stamp:
                query = "SELECT seq, at, vector FROM memories WHERE kind != 'fact'"
                answers = db.execute(query).fetchall()
                query = f"SELECT {_FIELDS}, vector FROM memories WHERE kind = 'fact'"
                facts = db.execute(f"{query} ORDER BY seq DESC").fetchall()
                self._held = _Index(
                    stamp,
                    np.array([row[0] for row in answers], np.int64),
                    np.array([row[1] for row in answers], np.float64),
                    _matrix([row[-1] for row in answers]),
                    [Memory(*row[:-1]) for row in facts],
                    _matrix([row[-1] for row in facts]),
                )
            return self._held

    def _matches(self, seqs: Sequence[int], cosines: Sequence[float]) -> Iterator[MemoryMatch]:
        query = f"SELECT seq, view, {_FIELDS} FROM memories LEFT JOIN memory_views USING (seq)"
        rows = self._select(f"{query} WHERE seq {among(seqs)}", *seqs)
        found = {seq: (Memory(*fields), descriptor) for seq, descriptor, *fields in rows}
        for seq, cosine in zip(seqs, cosines, strict=True):
            if seq in found:
                yield MemoryMatch(found[seq][0], cosine, found[seq][1])

    def _where(self, condition: str, *values: object) -> list[Memory]:
        rows = self._select(f"SELECT {_FIELDS} FROM memories WHERE {condition}", *values)
        return [Memory(*row) for row in rows]


def _matrix(vectors: Sequence[bytes]) -> Vector:
    return np.frombuffer(b"".join(vectors), "<f2").astype(np.float32).reshape(-1, EMBEDDING_SIZE)
