"""Both sides, whole, with the real wake word, speech detector and voice, over a shaped link."""

import asyncio
import tempfile
from collections.abc import Callable
from contextlib import AsyncExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.app import serving
from cloud_bridge.models import embedded as embedded_models
from cloud_bridge.models.base import Transcriber, VisionModel
from cloud_bridge.services import LoadedModels
from cloud_bridge.settings import BridgeSettings, ServerSettings
from cloud_bridge.storage.devices import DeviceRegistry
from device.app import Glasses, open_glasses
from device.settings import DeviceSettings
from device.system import clock
from saccade import wire
from saccade.errors import SaccadeError
from saccade.preview import preview
from workbench.bench.latency.link import ShapedLink
from workbench.bench.latency.rig import Marks, Scene, StandIn, Wearer
from workbench.bench.tables import show_table
from workbench.progress import count_off

_PACED = StandIn(transcription_s=0.3, first_token_s=0.6, tokens_per_s=50)
_STAND_INS = {
    "instant": StandIn(),
    "paced": _PACED,
    "paced, in sequence": replace(_PACED, whole=True),
    "paced, with a crop": replace(_PACED, question="What does this label say?"),
}
_STAGES = {
    "transcribing": "transcriber asked",
    "ended": "turn ends",
    "asked": "model asked",
    "sentence": "sentence",
}
_OUTBOX = 200
_TURN_S = 120


async def measure(turns: int, embedded: bool) -> dict[str, Any]:
    results = {}
    for name, each in _STAND_INS.items():
        results[name] = await _time(
            name, replace(each), replace(each), turns, streams=not each.whole
        )
    if embedded:
        model = embedded_models.EmbeddedModel(embedded_models.VISION)
        whisper = embedded_models.EmbeddedTranscriber(embedded_models.WHISPER)
        results["embedded"] = await _time("embedded", model, whisper, -(-turns // 4), streams=True)
    return results


def _noting(marks: Marks, name: str, owner: object, method: str, again: bool = False) -> None:
    call: Callable[..., Any] = getattr(owner, method)

    def noted(*arguments: Any) -> Any:
        if again:
            marks.pop(name, None)
        marks.note(name)
        return call(*arguments)

    setattr(owner, method, noted)


async def _time(
    name: str, model: VisionModel, transcriber: Transcriber, turns: int, streams: bool
) -> dict[str, float]:
    marks, scene = Marks(), await asyncio.to_thread(Scene)
    wearer, settings = Wearer(marks), BridgeSettings(server=ServerSettings(port=0))
    await transcriber.load()
    bridge = LoadedModels(transcriber, await Answerer.load(model, settings.answers))
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="saccade-latency-")))
        with closing(DeviceRegistry(folder)) as devices:
            token = devices.pair("bench")
        address = await stack.enter_async_context(serving(folder, settings, bridge))
        link = ShapedLink(urlsplit(address).port or 0)
        relay = await asyncio.start_server(link.relay, "127.0.0.1", 0)
        stack.callback(relay.close)
        url = f"http://127.0.0.1:{relay.sockets[0].getsockname()[1]}"
        tables = {
            "bridge": {"url": url, "token": token},
            "microphone": {"device": "none"},
            "conversation": {"follow_up_s": 0},
            "store": {"folder": folder / "device"},
        }
        opening = open_glasses(DeviceSettings.model_validate(tables), lambda: scene, wearer)
        glasses = await stack.enter_async_context(opening)
        glasses.listen_to(wearer)
        if not streams:
            vars(glasses.conversation)["hear"] = lambda said: None
        _noting(marks, "ended", glasses.conversation, "end")
        _noting(marks, "transcribing", transcriber, "transcribe", again=True)
        _noting(marks, "asked", model, "stream")
        _noting(marks, "sentence", glasses.voice, "say")
        stack.push_async_callback(asyncio.wait, [running := asyncio.create_task(glasses.run())])
        stack.callback(running.cancel)
        rows = [
            await _turn(glasses, wearer, scene, marks) for _ in count_off(range(turns + 1), name)
        ][1:]  # the first warms the models up
    waits = [row["sound"] for row in rows]
    stages = {stage: float(np.median([row[stage] for row in rows])) for stage in _STAGES}
    median, p95 = np.percentile(waits, (50, 95)).tolist()
    return {"turns": turns, **stages, "median": median, "p95": p95}


async def _turn(glasses: Glasses, wearer: Wearer, scene: Scene, marks: Marks) -> dict[str, float]:
    """Seconds after the last spoken sample."""
    await asyncio.to_thread(_fill_outbox, glasses, scene)
    glasses.uplink.hurry()
    await asyncio.sleep(1)
    marks.clear()
    wearer.ask()
    try:
        async with asyncio.timeout(_TURN_S):
            await wearer.answered.wait()
            row = {name: moment - marks["spoken"] for name, moment in marks.items()}
            await glasses.conversation.settled()
    except TimeoutError as error:
        raise SaccadeError(f"a question had no answer within {_TURN_S} s") from error
    if glasses.conversation.answered < glasses.conversation.asked:
        raise SaccadeError("a question failed, so its time would mean nothing")
    glasses.voice.hush()
    glasses.voice.resume()
    return row


def _fill_outbox(glasses: Glasses, scene: Scene) -> None:
    store = glasses.store
    picture = preview(scene.renew())
    for _ in range(_OUTBOX - store.counts()["keyframes_waiting"]):
        keyframe = wire.Keyframe(id=store.new_id(), at=clock.stamp(), novelty=1, picture=picture)
        store.add_keyframe(keyframe, b"")


def show(results: dict[str, Any]) -> None:
    headings = _STAGES | {"median": "sound, median", "p95": "sound, 95%"}
    columns = {key: (heading, ".2f") for key, heading in headings.items()}
    show_table("Seconds after the last spoken sample", results, columns)
