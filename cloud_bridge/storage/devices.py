"""The registry of who may use the bridge. It holds only the hashes of tokens."""

import hashlib
import re
import time
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from cloud_bridge.storage.opening import open_database
from cloud_bridge.storage.room import room_to_write
from cloud_bridge.storage.store import Store, Table
from saccade.database import Schema
from saccade.errors import SaccadeError
from saccade.tokens import new_token

FILE_NAME = "devices.db"
SESSION_S = 30 * 86_400
SESSIONS_EACH = 20
_ORIGINS_EACH = 500

Role = Literal["glasses", "program", "owner"]
"""May send records and talk; may only use the routes for programs; may only use the page."""

HandoverState = Literal["possible", "open", "none"]
"""Whether a token's glasses hold another wearer's records: not known yet; they do; they do not."""

schema = Schema("devices")
schema.add(
    "m001_devices",
    """CREATE TABLE devices (
            name TEXT PRIMARY KEY, wearer TEXT NOT NULL, token_hash TEXT UNIQUE,
            paired_at REAL NOT NULL)""",
)
schema.add(
    "m002_roles",
    "ALTER TABLE devices ADD COLUMN role TEXT NOT NULL DEFAULT 'glasses'",
    "ALTER TABLE devices ADD COLUMN by_owner INTEGER NOT NULL DEFAULT 0",
    """CREATE TABLE sessions (
            token_hash TEXT PRIMARY KEY, key_hash TEXT NOT NULL, began REAL NOT NULL)""",
)
# An origin is the random id of a device's store, or of one run of its program.
schema.add(
    "m003_handovers",
    "ALTER TABLE devices ADD COLUMN handover TEXT NOT NULL DEFAULT 'none'",
    "CREATE TABLE origins (id TEXT PRIMARY KEY, wearer TEXT NOT NULL)",
    "CREATE INDEX origins_by_wearer ON origins (wearer)",
)
schema.add(
    "m004_signing_key",
    "CREATE TABLE signing_key (key TEXT NOT NULL)",
    "INSERT INTO signing_key VALUES (lower(hex(randomblob(32))))",
)
schema.add("m005_handover_time", "ALTER TABLE devices ADD COLUMN handed_over_at REAL")
schema.add(
    "m006_announcing", "ALTER TABLE devices ADD COLUMN may_announce INTEGER NOT NULL DEFAULT 0"
)


@dataclass(frozen=True)
class Caller:
    """The holder of a token (glasses, a program or an owner), and whose data it reaches.

    `credential` is the hash of the token or the session that was presented, if one was.
    """

    name: str
    wearer: str
    revoked: bool = False
    role: Role = "glasses"
    by_owner: bool = field(default=False, compare=False)
    may_announce: bool = field(default=False, compare=False)
    credential: str = field(default="", compare=False, repr=False)


def plain_name(typed: str) -> str:
    """A device's or wearer's name in the form that is stored, which is safe as a file name."""
    name = "-".join(re.sub("['\u2019]", "", unicodedata.normalize("NFC", typed)).lower().split())
    # To `re`, an accent or a vowel sign of its own is no letter.
    bare = "".join(each for each in name if not unicodedata.category(each).startswith("M"))
    if len(name) > 48 or not re.fullmatch(r"\w[\w.-]*", bare):
        raise SaccadeError(f"{typed!r} is no name: use up to 48 letters, digits and hyphens")
    return name


def _hash(token: str) -> str:
    # A token is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class DeviceRegistry(Store):
    """The bridge's paired devices, owners' keys and sessions, and the issuing of their tokens."""

    # Names and hashes, which are the bridge's own and outlast any wearer's data.
    tables = tuple(
        Table(name, "never", export=None)
        for name in ("devices", "sessions", "origins", "signing_key")
    )

    def __init__(self, data: Path) -> None:
        super().__init__(open_database(data / FILE_NAME, schema))
        self._data = data

    def pair(
        self,
        name: str,
        wearer: str | None = None,
        role: Role = "glasses",
        by_owner: bool = False,
        may_announce: bool = False,
    ) -> str:
        """Return a new token. A revoked device keeps its wearer unless another is named."""
        name = plain_name(name)
        with self._database.write():
            known = next(iter(self._where("name = ?", name)), None)
            if known and not known.revoked:
                raise SaccadeError(f"{name} is already paired: revoke it first for a new token")
            if known and known.by_owner and not wearer and known.wearer != name:
                # Or an owner could lay claim to a name, and get a newcomer's pictures.
                raise SaccadeError(f"{name} was paired on {known.wearer}'s page: name its wearer")
            wearer = plain_name(wearer or (known.wearer if known else name))
            anothers = known and known.role == "glasses" and known.wearer != wearer
            handed_over = anothers or self.handover(name)[0] == "open"
            token = self._issue(name, wearer, role, by_owner)
            self._execute("UPDATE devices SET may_announce = ? WHERE name = ?", may_announce, name)
            self.set_handover(name, wearer, "open" if handed_over else "possible")
            return token

    def revoke(self, name: str) -> None:
        update = "UPDATE devices SET token_hash = NULL WHERE name = ?"
        with room_to_write(self._data):
            revoked = self._execute(update, plain_name(name)).rowcount
        if not revoked:
            raise SaccadeError(f"no device is named {name}")

    def find(self, token: str) -> Caller | None:
        found = self._where("token_hash = ?", _hash(token))
        return replace(found[0], credential=_hash(token)) if found else None

    def admits(self, caller: Caller) -> bool:
        """Whether what a caller presented is still valid. Pairing the name again does not help."""
        query = """SELECT 1 FROM devices WHERE token_hash = ?1
        UNION SELECT 1 FROM sessions WHERE token_hash = ?1"""
        return bool(self._value(query, caller.credential))

    def all(self) -> list[Caller]:
        """Glasses and programs."""
        return self._where("role != 'owner'")

    def pairing_times(self, wearer: str) -> dict[str, float]:
        return dict(self._select("SELECT name, paired_at FROM devices WHERE wearer = ?", wearer))

    def wearers(self) -> list[str]:
        return sorted({each.wearer for each in self._where("1")})

    def owner_key(self, wearer: str) -> str:
        """A new key to that wearer's page. The old one stops working, and so do its sessions."""
        wearer = plain_name(wearer)
        return self._issue(f"{wearer}/owner", wearer, "owner")  # no device can have that name

    def sign_in(self, key: str) -> str | None:
        """The token of a new session, if that is an owner's key."""
        if (owner := self.find(key)) is None or owner.role != "owner":
            return None
        with room_to_write(self._data), self._database.write() as db:
            if not self.admits(owner):  # the key has just been replaced
                return None
            token = new_token()
            insert = "INSERT INTO sessions VALUES (?, ?, ?)"
            db.execute(insert, [_hash(token), _hash(key), time.time()])
            self._keep_newest("sessions", SESSIONS_EACH, "key_hash = ?", _hash(key))
        return token

    def signed_in(self, session: str) -> Caller | None:
        key = "SELECT key_hash FROM sessions WHERE token_hash = ? AND abs(began - ?) < ?"
        found = self._where(f"token_hash = ({key})", _hash(session), time.time(), SESSION_S)
        return replace(found[0], credential=_hash(session)) if found else None

    def sign_out(self, session: str) -> None:
        with room_to_write(self._data):
            self._execute("DELETE FROM sessions WHERE token_hash = ?", _hash(session))

    def handover(self, name: str) -> tuple[HandoverState, float, float | None]:
        """The state of a device's handover, when it was paired, and when it changed hands."""
        query = "SELECT handover, paired_at, handed_over_at FROM devices WHERE name = ?"
        return next(iter(self._select(query, name)), ("none", 0, None))

    def set_handover(
        self, name: str, wearer: str, state: HandoverState, at: float | None = None
    ) -> None:
        update = "UPDATE devices SET handover = ?, handed_over_at = ? WHERE name = ? AND wearer = ?"
        self._execute(update, state, at, name, wearer)

    def wearer_of(self, origin: str) -> str | None:
        wearer: str | None = self._value("SELECT wearer FROM origins WHERE id = ?", origin)
        return wearer

    def note_origins(self, wearer: str, origins: Iterable[str]) -> None:
        for origin in origins:
            if self.wearer_of(origin) != wearer:
                self._execute("REPLACE INTO origins VALUES (?, ?)", origin, wearer)
                self._keep_newest("origins", _ORIGINS_EACH, "wearer = ?", wearer)

    def serves_others(self, wearer: str) -> bool:
        """Whether the glasses of any other wearer have uploaded to this bridge."""
        return bool(self._value("SELECT 1 FROM origins WHERE wearer != ? LIMIT 1", wearer))

    def signing_keys(self, wearer: str) -> list[str]:
        """The secrets that sign a wearer's deletions, which backups hold and glasses do not.

        The hash of the owner's key is one, since a backup may be older than the bridge's own.
        """
        query = """SELECT key FROM signing_key
        UNION ALL SELECT token_hash FROM devices WHERE name = ? AND token_hash IS NOT NULL"""
        return [key for (key,) in self._select(query, f"{wearer}/owner")]

    def close(self) -> None:
        self._database.close()

    def _issue(self, name: str, wearer: str, role: Role, by_owner: bool = False) -> str:
        token = new_token(wearer if role == "glasses" else None)
        with self._database.write() as db:
            old = "SELECT token_hash FROM devices WHERE name = ?"
            db.execute(f"DELETE FROM sessions WHERE key_hash = ({old})", [name])
            row = [name, wearer, _hash(token), time.time(), role, by_owner]
            db.execute("REPLACE INTO devices VALUES (?, ?, ?, ?, ?, ?, 'none', NULL, 0)", row)
        return token

    def _where(self, condition: str, *values: object) -> list[Caller]:
        columns = "name, wearer, token_hash, role, by_owner, may_announce"
        rows = self._select(f"SELECT {columns} FROM devices WHERE {condition} ORDER BY 1", *values)
        return [Caller(n, w, not key, r, bool(own), bool(may)) for n, w, key, r, own, may in rows]
