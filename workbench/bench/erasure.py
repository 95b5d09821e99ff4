"""The cost of a deletion on the page with a month of data, and its effect on another wearer."""

import asyncio
import itertools
import mmap
import random
import re
import tempfile
import time
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import Any

import aiohttp
import numpy as np
import psutil

from cloud_bridge.core.answer import NO_MODEL
from cloud_bridge.core.similarity import EMBEDDING_SIZE, image_descriptor
from cloud_bridge.core.times import DAY_S
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.retrieval.describers import CaptionDescriber
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage.devices import DeviceRegistry
from cloud_bridge.storage.index import IndexEntry
from cloud_bridge.storage.wearers import Wearer
from saccade import wire
from saccade.errors import SaccadeError
from workbench.bench.load.fleet import KEYFRAMES_AN_HOUR, FleetMedia, SimulatedDevice
from workbench.bench.load.model import MODELS_SHARE_S, standing_in
from workbench.bench.load.run import prepare, running_bridge
from workbench.progress import count_off
from workbench.tables import show_table

_WORN_S, _KEYFRAMES_A_TURN = 12 * 3600, 60
_DELETIONS, _ASKING_S, _QUESTION_EVERY_S = 10, 40, 2
_MARK = re.compile(rb"mark(\d{10})")


@dataclass
class _Owner:
    """An owner who is signed in to the page, and the time ranges that they have `deleted`."""

    page: aiohttp.ClientSession
    csrf: str
    deleted: list[tuple[int, int]]

    async def delete(self, start: int, minutes: int) -> None:
        """Look at the preview, and confirm it."""
        first, last = (datetime.fromtimestamp(start + 60 * n, UTC) for n in (0, minutes - 1))
        then = {"from": first.isoformat(), "to": last.isoformat()}
        async with self.page.get("/delete", params=then) as preview:
            digest = _field(await preview.text(), "digest")
        form = then | {"csrf": self.csrf, "digest": digest}
        async with self.page.post("/delete", data=form, allow_redirects=False):
            self.deleted.append((start, start + 60 * minutes))


async def measure(days: int, videos: Sequence[Path]) -> dict[str, Any]:
    media = await asyncio.to_thread(FleetMedia.of, videos)
    began = int(time.time() - days * DAY_S) // 60 * 60
    minutes = (began + (n % days) * DAY_S + 600 + 120 * (n // days) for n in itertools.count())
    with tempfile.TemporaryDirectory(prefix="saccade-erasure-") as folder:
        data, jar = Path(folder), aiohttp.CookieJar(unsafe=True)
        async with standing_in() as model_url:
            tokens = await asyncio.to_thread(prepare, data, 3, media, model_url)
            key, results = await asyncio.to_thread(_fill, data, began, days, media)
            async with (
                running_bridge(data) as (url, process),
                aiohttp.ClientSession(url, cookie_jar=jar, raise_for_status=True) as page,
            ):
                async with page.post("/sign-in", data={"key": key}) as signed_in:
                    owner = _Owner(page, _field(await signed_in.text(), "csrf"), [])
                others = [SimulatedDevice(url, token, media, 0) for token in tokens]
                await others.pop().run(8, _QUESTION_EVERY_S)  # to warm the bridge up
                results |= await _cost(owner, process, minutes)
                results["wait_s"] = await _waits(owner, others, minutes, began)
        left = await asyncio.to_thread(_marks_in, data / "wearers")
    gone = (at for at in left for start, end in owner.deleted if start <= at < end)
    return results | {"marks_left": sum(1 for _ in gone), "marks_kept": len(left)}


async def _cost(owner: _Owner, bridge: psutil.Process, minutes: Iterator[int]) -> dict[str, float]:
    seconds, written = [], []
    for start in itertools.islice(minutes, _DELETIONS):
        started, before = time.monotonic(), bridge.io_counters().write_bytes
        await owner.delete(start, 1)
        seconds.append(time.monotonic() - started)
        written.append(bridge.io_counters().write_bytes - before)
    return {"longest_s": max(seconds), "most_written_mb": max(written) / 1e6}


async def _waits(
    owner: _Owner, others: list[SimulatedDevice], minutes: Iterator[int], began: int
) -> dict[str, dict[str, float]]:
    """Another wearer's wait for a first sentence, while the owner does each of three things."""

    async def delete_minutes() -> None:
        for start in itertools.islice(minutes, _ASKING_S):
            await asyncio.gather(owner.delete(start, 1), asyncio.sleep(1))

    async def delete_days() -> None:
        ends = time.monotonic() + _ASKING_S
        for start in range(began, int(time.time()) - 2 * DAY_S, DAY_S):
            if time.monotonic() < ends:
                await owner.delete(start, 24 * 60)

    async def waits(meanwhile: Awaitable[None]) -> dict[str, float]:
        other = others.pop()
        await asyncio.gather(other.run(_ASKING_S, _QUESTION_EVERY_S), meanwhile)
        if len(other.log.shares) < other.log.questions:
            raise SaccadeError("another wearer's question was not answered")
        seconds = [share + MODELS_SHARE_S for share in other.log.shares]
        return {"median": median(seconds), "longest": max(seconds)}

    return {
        "nothing": await waits(asyncio.sleep(0)),
        "a minute, every second": await waits(delete_minutes()),
        "one day after another": await waits(delete_days()),
    }


def _fill(data: Path, began: int, days: int, media: FleetMedia) -> tuple[str, dict[str, Any]]:
    """Store the days, with each thing's time as a mark in it. Return the owner's key, and sizes."""
    chance, path = random.Random(0), data / "wearers" / "month.db"
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(5000)]
    vector, descriptor = np.ones(EMBEDDING_SIZE, np.float32), image_descriptor(media.previews[0])
    booted = wire.DeviceTime(boot="month", t=0)
    with closing(Wearer(path, StorageSettings(keyframes_mb=1e6))) as wearer:
        wearer.timeline.anchor(booted, began)
        for day in count_off(range(days), "Days stored"):
            times = range(day * DAY_S, day * DAY_S + _WORN_S, round(3600 / KEYFRAMES_AN_HOUR))
            marks = {t: f"mark{began + t}" for t in times}
            keyframes = [
                wire.Keyframe(
                    id=f"k{t}",
                    at=wire.DeviceTime(boot=booted.boot, t=t),
                    novelty=1,
                    picture=chance.choice(media.previews) + mark.encode(),
                )
                for t, mark in marks.items()
            ]
            captions = {f"k{t}": " ".join([m, *chance.sample(words, 14)]) for t, m in marks.items()}
            with wearer.database.write():
                wearer.timeline.add("d", booted, keyframes, dict.fromkeys(captions, descriptor))
                entries = {id: IndexEntry(vector, caption) for id, caption in captions.items()}
                wearer.index.add(CaptionDescriber.space, entries)
                for t in times[8::_KEYFRAMES_A_TURN]:
                    ids = [f"k{t - n * times.step}" for n in range(8)]
                    answer = NO_MODEL.model_copy(update={"sentences": ["Yes."], "frames": ids})
                    turn = TurnRecord(id=f"q{t}", device="d", asked_at=began + t, pictures=ids)
                    wearer.turns.add(
                        turn.model_copy(update={"question": marks[t], "answer": answer})
                    )
        sizes = {"keyframes": wearer.timeline.count(0, time.time())}
    with closing(DeviceRegistry(data)) as devices:
        return devices.owner_key("month"), sizes | {"database_mb": path.stat().st_size / 1e6}


def _marks_in(folder: Path) -> set[int]:
    marks: set[int] = set()
    for path in (each for each in folder.glob("month.*") if each.stat().st_size):
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
            marks.update(map(int, _MARK.findall(content)))
    return marks


def _field(html: str, name: str) -> str:
    if not (found := re.search(f'name="{name}" value="([^"]+)"', html)):
        raise SaccadeError(f"the page has no {name}")
    return found[1]


def show(results: dict[str, Any]) -> None:
    columns = {
        "keyframes": ("keyframes", ","),
        "database_mb": ("MB", ",.0f"),
        "longest_s": ("longest, s", ".2f"),
        "most_written_mb": ("most written, MB", ".1f"),
        "marks_left": ("left in the files", ","),
    }
    show_table("Previewing and deleting a minute", {"": results}, columns)
    waits = {name: (f"{name}, s", ".3f") for name in ("median", "longest")}
    show_table("Another wearer's wait, while the owner deletes", results["wait_s"], waits)
