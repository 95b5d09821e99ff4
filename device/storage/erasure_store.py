"""The store's erasures: each is carried out wherever the device has records, and then kept."""

import sqlite3
from collections.abc import Callable, Sequence

from device.storage import boots, erasure
from device.storage.database import DeviceDatabase, retried
from device.storage.schema import send_again
from saccade import wire
from saccade.database import Database


class DeviceErasures:
    """The erasures that a store has carried out, and its place in the bridge's log of them.

    Every method blocks.
    """

    def __init__(self, database: DeviceDatabase) -> None:
        self._database = database

    @retried
    def erase(self, asked: wire.Erasure) -> None:
        """Erase a time range that the wearer has asked to forget."""

        def begin(db: sqlite3.Connection) -> None:
            boots.note(db, asked.at.boot)
            erasure.begin(db, asked)

        self._carry_out(begin)

    @retried
    def follow(self, erasures: Sequence[wire.Erasure], update: wire.ErasureUpdate | None) -> None:
        """Carry out those of the bridge's erasures that are new, and move on to `update`'s cursor.

        With no update they are an older bridge's. They are then uploaded like any record, since
        only its upload cursor can show that it has lost them.
        """

        def begin(db: sqlite3.Connection) -> None:
            if update:
                boots.set_dates(db, update.boots)
            if update and update.lost:
                send_again(db, "kind = 'erasure'")
            for each in erasures:
                if not erasure.held(db, each.id):
                    erasure.begin(db, each, logged=bool(update))
                elif each.proof:
                    erasure.hold_as_sent(db, each)

        self._carry_out(begin, update.cursor if update else None)

    @retried
    def erase_by(self, edit: Callable[[sqlite3.Connection], None]) -> None:
        """Erase whatever an edit to the database deletes, as thoroughly as a time range."""
        self._carry_out(edit)

    @retried
    def finish(self) -> None:
        """Finish any erasure that a fault or a loss of power broke off."""
        with self._database.read() as db:
            unfinished = erasure.is_unfinished(db.conn)
        if unfinished:
            with self._database.room_to_erase():
                erasure.finish(self._database)

    @retried
    def holds_all(self, erasures: Sequence[wire.Erasure]) -> bool:
        with self._database.read() as db:
            return all(erasure.held(db.conn, each.id) for each in erasures)

    @retried
    def place(self) -> tuple[str, list[str]]:
        """The erasure cursor, and the boots whose dates only the bridge may know."""
        with self._database.read() as db:
            (cursor,) = db.execute("SELECT erasure_cursor FROM progress").fetchone()
            return cursor, boots.undated(db.conn)

    def _carry_out(
        self, begin: Callable[[sqlite3.Connection], None], cursor: str | None = None
    ) -> None:
        def erase(database: Database) -> None:
            with database.write() as db:
                begin(db.conn)
            erasure.finish(database)

        with self._database.room_to_erase():
            self._database.erase_everywhere(erase)
            if cursor:
                with self._database.write() as db:
                    db.execute("UPDATE progress SET erasure_cursor = ?", [cursor])
