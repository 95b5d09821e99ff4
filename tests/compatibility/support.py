"""Unpacking the released fixtures, and comparing them with what today's code makes of them."""

import json
import sqlite3
import zipfile
from collections import Counter
from contextlib import asynccontextmanager, closing
from pathlib import Path

import aiohttp
import msgpack

from tests.support import invoke

RELEASED = Path(__file__).parent / "released"
EXPECTED = json.loads((RELEASED / "expected.json").read_text())
TOKENS = EXPECTED["tokens"]
TURNS = {turn["id"]: turn for turn in EXPECTED["listings"]["answers --last 100"]}
KEPT_DAYS = 36_500  # the fixtures are from 2024, and must never count as expired


def members(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


MESSAGES = {Path(name).stem: data for name, data in members(RELEASED / "wire.zip").items()}


def unzip(name, folder):
    with zipfile.ZipFile(RELEASED / f"{name}.zip") as archive:
        archive.extractall(folder)
    return folder


def printed(program, *arguments):
    """What one of today's commands prints, run in this process."""
    result = invoke(program, *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def listed(program, *arguments):
    return json_lines(printed(program, *arguments, "--json"))


def assert_holds(today, released, path="the value"):
    """Today's value is the released one, except that a mapping at any depth may have more keys."""
    if isinstance(released, dict):
        assert isinstance(today, dict), f"{path} is no longer a mapping"
        for key, value in released.items():
            assert key in today, f"{path} has lost the key {key}"
            assert_holds(today[key], value, f"{path}.{key}")
    elif isinstance(released, list):
        assert len(today) == len(released), f"{path} has another length"
        for place, value in enumerate(released):
            assert_holds(today[place], value, f"{path}[{place}]")
    else:
        assert today == released, f"{path} was {released!r}, and is {today!r}"


def key_paths(value, path=""):
    """Every key at any depth, such as `.answer.model`."""
    if isinstance(value, list):
        return {found for each in value for found in key_paths(each, path)}
    if not isinstance(value, dict):
        return set()
    inner = (key_paths(each, f"{path}.{key}") for key, each in value.items())
    return {f"{path}.{key}" for key in value}.union(*inner)


def select(database, query, *values):
    with closing(sqlite3.connect(database)) as db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(query, values)]


def tables(database):
    """Every table's rows, without the insides of a full-text index."""
    kinds = "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual')"
    names = select(database, f"SELECT name FROM sqlite_master JOIN ({kinds}) USING (name)")
    return {row["name"]: select(database, f"SELECT * FROM {row['name']}") for row in names}


def assert_rows_survive(database, released):
    """`released` is what `tables` gave. There may be more tables, columns and rows today."""
    today = tables(database)
    for table, rows in released.items():
        assert rows, f"the fixture has nothing in {table}"
        assert table in today, f"the table {table} is gone"
        kept = Counter(tuple(row[column] for column in rows[0]) for row in today[table])
        lost = Counter(tuple(row.values()) for row in rows) - kept
        assert not lost, f"{table} has lost or changed {lost.total()} rows"


@asynccontextmanager
async def client(bridge, role="glasses"):
    """A plain HTTP client with one of the tokens that the released bridge issued."""
    headers = {"Authorization": f"Bearer {TOKENS[role]}"}
    async with aiohttp.ClientSession(bridge.url, headers=headers) as session:
        yield session


async def post(bridge, route, data):
    async with client(bridge) as session, session.post(route, data=data) as reply:
        assert reply.status == 200, await reply.text()
        return msgpack.unpackb(await reply.read())


async def converse(bridge, *messages):
    """The replies to one turn. It answers a request for views as glasses with no originals do."""
    replies = []
    async with client(bridge) as session, session.ws_connect("/v1/conversation") as socket:
        for message in messages:
            await socket.send_bytes(message)
        async for message in socket:
            replies.append(reply := msgpack.unpackb(message.data))
            if reply["kind"] == "want":
                gone = {"number": reply["number"], "views": [None for _ in reply["orders"]]}
                await socket.send_bytes(msgpack.packb(gone))
    return replies


def recorded(kind):
    """The recorded messages of one kind, such as "Upload", in the order in which they were sent."""
    count = sum(name.startswith(f"{kind}-") for name in MESSAGES)
    return [MESSAGES[f"{kind}-{number + 1}"] for number in range(count)]


async def say(bridge, model, id, words):
    """A new turn in the released form, a minute after the last that the fixture holds."""
    model.transcript = words
    ask = next(a for a in map(msgpack.unpackb, recorded("Ask")) if a["question"]["photo"])
    last = TURNS["add-rice"]["at"]
    ask["now"] = last | {"t": last["t"] + 60}
    ask["question"] |= {"id": id, "at": ask["now"], "after": None}
    replies = await converse(bridge, msgpack.packb(ask))
    return " ".join(reply["text"] for reply in replies if reply["kind"] == "sentence")
