"""The run: watches are set by voice, each clip is worn, and last the day's summary is asked for."""

import asyncio
import json
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import av
import click
import numpy as np

from cloud_bridge.announcing.announcer import words_of
from cloud_bridge.core.times import TimeRange
from cloud_bridge.core.watch import StandingWatch
from cloud_bridge.models.siglip import SIGLIP
from cloud_bridge.retrieval.describers import EmbeddingDescriber
from cloud_bridge.retrieval.episodes import EpisodeFinder
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage.wearers import Wearer
from saccade.errors import SaccadeError
from saccade.sound import SPEECH_RATE, to_wav
from workbench.bench.perception.cases import THINGS
from workbench.bench.watches.rig import ProgramPair, running_bridge
from workbench.progress import count_off
from workbench.tables import show_table

ABSENT = (
    *("my keys", "my wallet", "my passport", "my umbrella", "a post box", "a guitar"),
    *("a teddy bear", "my hairdryer", "my walking stick", "the word pharmacy"),
)
_CATCHING_UP_S = 3600


class WatchRun:
    """One wearer's day of clips. Each keyframe that a watch fired on is saved in the folder."""

    def __init__(self, pair: ProgramPair, wearer: Wearer, blank: Path) -> None:
        self._pair, self._wearer, self._blank = pair, wearer, blank
        self._clips: dict[str, TimeRange] = {}
        self._watches: dict[str, tuple[StandingWatch, str | None]] = {}  # with the clip that has it

    async def set_watches(self, things: Sequence[str], clip: str | None) -> None:
        await self._pair.wear(self._blank, [f"Tell me when you see {each}." for each in things])
        for watch in await asyncio.to_thread(self._wearer.watches.all):
            self._watches.setdefault(watch.id, (watch, clip))

    async def wear(self, video: Path, things: Sequence[str]) -> None:
        """The watches for its own things are cancelled after it, or a later clip might end them."""
        wearer = self._wearer
        if things:
            await self.set_watches([f"the {each}" for each in things], video.stem)
        began = time.time()
        await self._pair.wear(video)
        self._clips[video.stem] = TimeRange(began, time.time())
        await _until(lambda: not wearer.watches.next_to_check())
        if await asyncio.to_thread(wearer.announcements.waiting, time.time()):
            async with self._pair.device(self._blank, {"file": str(self._silence)}):
                await _until(lambda: not wearer.announcements.waiting(time.time()))
        own = [id for id, (_, clip) in self._watches.items() if clip]
        await asyncio.to_thread(wearer.watches.remove, own)

    @property
    def _silence(self) -> Path:
        return self._pair.folder / "silence.wav"

    async def summary(self) -> dict[str, Any]:
        wearer, describer = self._wearer, EmbeddingDescriber()
        await _until(lambda: not wearer.index.waiting(SIGLIP, 0, 1, most_novel=False))
        await self._pair.wear(self._blank, ["What did I do today?"], reply_s=30)
        await describer.load()
        finder, day = EpisodeFinder(describer), TimeRange(0, time.time())
        return {
            "spoken": (await asyncio.to_thread(wearer.turns.latest, 1))[0].sentences,
            "episodes": [
                {
                    "description": each.description,
                    "keyframes": len(each.keyframes),
                    "clips": [*dict.fromkeys(self._clip_at(k.at.utc) for k in each.keyframes)],
                }
                for each in await asyncio.to_thread(finder.episodes, wearer, day)
            ],
        }

    def sightings(self) -> list[dict[str, Any]]:
        """Each watch, with what was said of it. It blocks."""
        wearer, rows = self._wearer, list[dict[str, Any]]()
        fired = {each.watch: each for each in wearer.announcements.latest(1000)}
        for id, (watch, clip) in self._watches.items():
            row: dict[str, Any] = {"thing": watch.target.name, "in": clip, "said": None}
            if (news := fired.get(id)) and news.keyframe and news.spoken_at:
                [seen] = wearer.timeline.refs([news.keyframe])
                row["said"] = words_of(wearer, news, news.spoken_at, None)
                row["fired_in"], row["after_s"] = (
                    self._clip_at(seen.at.utc),
                    news.spoken_at - seen.at.utc,
                )
                path = self._pair.folder / f"{len(rows):02}-{row['fired_in']}.webp"
                path.write_bytes(wearer.timeline.picture(news.keyframe) or b"")
            rows.append(row)
        return rows

    def _clip_at(self, utc: float) -> str:
        return next((n for n, then in self._clips.items() if then.start <= utc <= then.end), "none")


async def measure(videos: Sequence[Path], folder: Path) -> dict[str, Any]:
    labels = [*map(json.loads, (await asyncio.to_thread(THINGS.read_text)).splitlines())]
    blank = await asyncio.to_thread(_write_blanks, folder)
    async with running_bridge(folder) as pair:
        path = folder / "bridge" / "wearers" / "bench.db"
        with closing(await asyncio.to_thread(Wearer, path, StorageSettings())) as wearer:
            run = WatchRun(pair, wearer, blank)
            await run.set_watches(ABSENT, None)
            for video in count_off(videos, "Wearing"):
                things = [e["thing"] for e in labels if e["video"] == video.stem and e["present"]]
                await run.wear(video, things)
            keyframes = await asyncio.to_thread(wearer.timeline.count, 0, time.time())
            watches = await asyncio.to_thread(run.sightings)
            return {"keyframes": keyframes, "watches": watches, "summary": await run.summary()}


def show(report: dict[str, Any]) -> None:
    rows = {}
    for name, is_there in (("In their clip", True), ("In no clip", False)):
        watches = [each for each in report["watches"] if bool(each["in"]) == is_there]
        rows[name] = {"set": len(watches), "fired": sum(bool(each["said"]) for each in watches)}
    title = f"Standing watches, over {report['keyframes']} keyframes"
    show_table(title, rows, {"set": ("Set", "d"), "fired": ("Fired", "d")})
    for each in report["watches"]:
        click.echo(f"{each['thing']} ({each['in'] or 'absent'}): {each['said'] or 'silent'}")
    for each in report["summary"]["episodes"]:
        click.echo(f"{', '.join(each['clips'])}: {each['description'] or 'not recognised'}")
    click.echo(" ".join(report["summary"]["spoken"]))


def _write_blanks(folder: Path) -> Path:
    """Write a silent recording, and a dark video whose path is returned."""
    if any(folder.glob("*")):
        raise SaccadeError(f"{folder} is not empty")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "silence.wav").write_bytes(to_wav(np.zeros(600 * SPEECH_RATE, np.int16)))
    with av.open(path := folder / "dark.mp4", "w") as file:
        stream = file.add_stream("mpeg4", rate=4)
        dark = av.VideoFrame.from_ndarray(np.zeros((480, 640, 3), np.uint8), format="bgr24")
        file.mux([*stream.encode(dark), *stream.encode(None)])
    return path


async def _until(condition: Callable[[], bool]) -> None:
    for _ in range(_CATCHING_UP_S):
        if await asyncio.to_thread(condition):
            return
        await asyncio.sleep(1)
    raise SaccadeError(f"the bridge had not caught up after {_CATCHING_UP_S} s")
