"""The store of the pictures that a model was sent, which last as long as their case."""

from collections.abc import Collection, Iterator, Sequence

import msgpack

from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.prompt import Picture
from cloud_bridge.storage.cases import CaseStore
from cloud_bridge.storage.store import ExportFile, Store, Table, picture_file
from saccade.database import Database, Schema

schema = Schema("shown")
schema.add(
    "m001_shown",
    "CREATE TABLE shown (id TEXT PRIMARY KEY, steps BLOB NOT NULL)",
    """CREATE TRIGGER shown_removed AFTER DELETE ON cases BEGIN
        DELETE FROM shown WHERE id = old.id; END""",
)


class PromptImageStore(Store):
    """The pictures in each call for an answer, so that the owner can see what the model saw.

    One that is only a JPEG of the case's evidence is stored as a reference to that, and made again.
    """

    tables = (Table("shown", "by time", "answers/*/sent-*"),)

    def __init__(self, database: Database, cases: CaseStore) -> None:
        super().__init__(database)
        self._cases = cases

    def add(self, id: str, steps: Sequence[Sequence[Picture]], kept: Sequence[Evidence]) -> None:
        """`kept` is the evidence that was stored with the case."""
        places = {each.jpeg: place for place, each in enumerate(kept)}
        packed = [[(p.caption, places.get(p.jpeg, p.jpeg)) for p in step] for step in steps]
        insert = "REPLACE INTO shown SELECT id, ? FROM cases WHERE id = ?"
        self._execute(insert, msgpack.packb(packed), id)

    def remove(self, id: str, pictures: Collection[str]) -> None:
        """Take out some of the case's evidence, before the case itself loses it.

        Every crop and sheet goes too, since it is not known what each was made from.
        """
        evidence = self._cases.evidence(id)
        kept = [place for place, each in enumerate(evidence) if each.id not in pictures]
        steps = [
            [(caption, kept.index(place)) for caption, place in step if place in kept]
            for step in self._steps(id) or []
        ]
        self._execute("UPDATE shown SET steps = ? WHERE id = ?", msgpack.packb(steps), id)

    def captions(self, id: str) -> list[list[str]] | None:
        """For each call to the model. None if they are no longer kept."""
        steps = self._steps(id)
        return None if steps is None else [[caption for caption, _ in step] for step in steps]

    def jpeg(self, id: str, step: int, place: int) -> bytes | None:
        with self._database.read():
            steps, evidence = self._steps(id) or [], self._cases.evidence(id)
        if step >= len(steps) or place >= len(steps[step]):
            return None
        _, picture = steps[step][place]
        return evidence[picture].jpeg if isinstance(picture, int) else picture

    def export(self) -> Iterator[ExportFile]:
        for id in (row["id"] for row in self._rows("shown", "id")):
            for step, captions in enumerate(self.captions(id) or []):
                for place in range(len(captions)):
                    name = f"answers/{id}/sent-{step + 1}-{place + 1}"
                    yield from picture_file(name, self.jpeg(id, step, place))

    def _steps(self, id: str) -> list[list[tuple[str, int | bytes]]] | None:
        packed = self._value("SELECT steps FROM shown WHERE id = ?", id)
        return msgpack.unpackb(packed) if packed else None
