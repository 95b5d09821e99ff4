"""The program that made this folder's fixtures. It runs against a checkout of commit 7d41384.

    cd CHECKOUT && PYTHONPATH=. python PATH/TO/make.py

Its imports are that commit's, so they must not follow later renames. It plays a wearer's morning
with the sample's pictures and the scripted model, zips what is left on disk, and writes what the
released code reads from it into expected.json and surface.json. The morning is in 2024, so a test
that needs the data to be recent fails at once, and not some weeks later.
"""

# isort: skip_file

import asyncio
import io
import json
import os
import pkgutil
import shutil
import sqlite3
import tempfile
import time
import zipfile
from collections import Counter
from contextlib import closing
from dataclasses import astuple
from pathlib import Path
from unittest import mock

import cv2
import surface
from click.testing import CliRunner

from cloud_bridge.day.describers import Captions
from cloud_bridge.day.indexer import Indexer
from cloud_bridge.evolution.journal import Journal
from cloud_bridge.learning.background import Floor
from cloud_bridge.server import load_turns, serving
from cloud_bridge.settings import BridgeSettings, IndexSettings, StorageSettings, find_settings
from cloud_bridge.storage.export import export
from cloud_bridge.storage.wearers import Wearers
from cloud_bridge.storage.workspace import Workspace
from device import clock, network
from device.glasses import open_glasses
from device.link import Link, whole
from device.renderer import Renderer
from device.replica import Replica
from device.settings import DeviceSettings
from device.store import Store
from saccade import gate, pictures, sound, wire
from saccade.preview import preview
from saccade.settings import load_settings
from saccade.skills.folders import save_skills
from saccade.video import read_video
from tests import support
from tests.fakes.model_server import ModelServer, chat, refusal
from tests.fakes.owner import signed_in
from tests.fakes.pupil import HARMFUL, HELPFUL, Pupil
from tests.fakes.worker import append, doing

HERE = Path(__file__).resolve().parent
MORNING = 1_717_232_400  # 2024-06-01 09:00 UTC
MODEL = "gpt-4o"  # the scripted server plays it, so that calls have a price
DATA, STORE = Path("bridge"), Path("device")
COMMANDS = [
    "Stop.",
    "Repeat that.",
    "Louder.",
    "Quieter.",
    "Slower.",
    "Faster.",
    "How much data have I used?",
    "Stop watching.",
    "Start watching.",
]
LISTINGS = [
    "answers --last 100",
    "memories",
    "workspace",
    "skills list",
    "skills proposals",
    "skills history",
]
PYTHON_NAMES = [
    *(f"saccade.gate.{name}" for name in gate.__all__),
    "saccade.video.read_video",
    "saccade.frames.Frame",
    "saccade.frames.PictureFrame",
    "saccade.errors.SaccadeError",
]
SCENES = [frame.original() for frame in read_video(support.SAMPLE / "scene.mp4", 1)]
SPEECH = sound.to_opus(support.spoken_question()[-40_000:])


class MorningClock:
    """The clock of both sides. It runs at the real rate, and can skip ahead."""

    speed = 1.0

    def __init__(self):
        self._began = time.monotonic()

    def skip(self, seconds):
        self._began -= seconds

    def seconds(self):
        return time.monotonic() - self._began

    def utc(self):
        return MORNING + self.seconds()


class WireRecorder:
    """Keeps the first message of each kind that has a given set of fields filled in."""

    def __init__(self):
        self.messages, self._seen, self._numbers = {}, set(), Counter()
        self._pack = wire.pack

    def pack(self, message):
        data, kind = self._pack(message), type(message).__name__
        if (variant := (kind, *sorted(filled(message.model_dump())))) not in self._seen:
            self._seen.add(variant)
            self._numbers[kind] += 1
            self.messages[f"{kind}-{self._numbers[kind]}.msgpack"] = data
        return data


def filled(value, path=""):
    if isinstance(value, dict):
        return {p for key, each in value.items() for p in filled(each, f"{path}.{key}")}
    if isinstance(value, list):
        return {p for each in value for p in filled(each, path)}
    if path.endswith((".kind", ".action")):
        return {f"{path}={value}"}
    return {path} if value else set()


def run(program, words):
    main = pkgutil.resolve_name(surface.programs(support.ROOT)[program])
    result = CliRunner().invoke(main, words.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def listed(program, words):
    return [json.loads(line) for line in run(program, f"{words} --json").splitlines()]


def scene(second, size=(128, 96)):
    return cv2.resize(SCENES[second], size, interpolation=cv2.INTER_AREA)


def answering(words):
    return lambda body: chat([words], model=body["model"])


class Wearing:
    """The device's store and link, driven step by step so that each record has a telling id."""

    def __init__(self, settings, model, morning):
        self.store, self.link = Store(settings.store), Link(settings.bridge)
        self.uplink = support.uplink(self.link, self.store)
        self.renderer = Renderer(self.store, Replica(self.link, self.store.database, settings.gate))
        self.model, self.morning, self.last = model, morning, None

    def see(self, id, second):
        self.morning.skip(20)
        picture = scene(second)
        keyframe = wire.Keyframe(id=id, at=clock.stamp(), novelty=0.5, picture=preview(picture))
        self.store.add_keyframe(keyframe, pictures.encode(picture, "jpeg", 60))

    def record(self, id, photo=None, **more):
        """With a `photo`, the store also holds an original of twice its size."""
        self.morning.skip(20)
        question = wire.Question(
            id=id,
            at=clock.stamp(),
            speech=SPEECH,
            photo=None if photo is None else pictures.photo(photo),
            after=self.last,
            source_px=256,
            time_zone="Europe/London",
            **more,
        )
        original = None if photo is None else cv2.resize(photo, (256, 192))
        self.store.add_question(
            question, None if original is None else pictures.encode(original, "jpeg", 60)
        )
        return question

    async def say(self, id, words, photo=None, screened=False, **more):
        self.model.transcript, replies = words, []
        question = self.record(id, photo, **more)
        ask = wire.Ask(
            now=clock.stamp(), question=question, renders=True, obeys=True, screened=screened
        )
        await self.link.converse(whole(ask), replies.append, self.renderer.fill)
        assert replies[-1].kind == ("failed" if id == "failure" else "done"), replies
        self.store.settle_question(id)
        self.last = id
        for reply in replies:
            if reply.kind == "heard" and reply.order and reply.order.erasure:
                self.store.erase(reply.order.erasure)

    async def sync(self):
        self.uplink.hurry()
        assert await self.uplink.drain()

    async def close(self):
        await self.link.close()
        self.renderer.close()
        self.store.database.close()


async def wear(settings, model, words):
    """One turn on the whole glasses, which stream it in parts."""
    model.transcript = words
    async with open_glasses(settings) as glasses:
        assert await glasses.run()


async def delete_the_last_minute(owner, morning):
    minute = time.strftime("%Y-%m-%dT%H:%M+00:00", time.gmtime(morning.utc()))
    morning.skip(120)
    assert (await owner.post("/delete", {"from": minute, "to": minute})).status == 200


async def erase(ada, owner, morning):
    """First, so that it takes nothing else with it."""
    morning.skip(600)
    ada.see("erased", 5)
    await ada.sync()
    await ada.say("erasure", "Forget the last minute.")
    morning.skip(120)
    ada.see("deleted", 8)
    await ada.sync()
    await delete_the_last_minute(owner, morning)
    await ada.sync()


async def talk(ada, owner, model):
    ada.see("rocket", 8)
    ada.see("cat", 12)
    ada.store.add_return(wire.Return(id="rocket-again", at=clock.stamp(), keyframe="rocket"))
    await ada.sync()
    await ada.say("fact", "Remember that I am allergic to peanuts.")
    model.script = answering("It is a cat.")
    await ada.say("confirmed", "Which animal is this?", scene(12))
    await ada.say("confirmation", "That's right.", follow_up=True)
    model.script = answering("Soup.")
    await ada.say("corrected", "What is in the carton?", scene(0))
    await ada.say("correction", "No, it's oat milk.")
    model.script = answering("It needs none.")
    await ada.say("view", "Does this plant need water?", scene(4))
    model.script = answering("I cannot tell.")
    await ada.say("dark", "Can I eat this, with my allergy?", scene(0) // 8, low_vision=True)
    model.script = lambda body: refusal(400, "The model refuses.")
    await ada.say("failure", "Where am I?", paused=True)
    model.script = answering("She is called Chelsea.")
    await owner.post("/ask", id=f"typed-{0:024}", question="What is my cat called?")
    for number, words in enumerate(COMMANDS):
        await ada.say(f"command-{number}", words, screened=words == "Stop watching.")
    await ada.say("dropped-fact", "Remember that I parked on level 3.")
    await ada.say("forget", "Forget that.")


async def add(ada, model, item):
    model.script = doing(append("shopping-list.md", f"- {item}"), says=f"I have added {item}.")
    await ada.say(f"add-{item}", f"Add {item} to my shopping list.", scene(0))


async def evolve_skills(model):
    model.script = Pupil(HELPFUL, HARMFUL)
    evolve = f"evolve --data {DATA} --model {MODEL} --base-url {model.url}"
    with mock.patch("cloud_bridge.cli.skills.run_until_stopped", asyncio.run):
        await asyncio.to_thread(run, "saccade-bridge", evolve)
    run("saccade-bridge", f"skills approve {HELPFUL['name']} --data {DATA}")


async def index(turns, model):
    model.script = answering("1: a tabby cat\n2: a rocket on its pad\n3: a cup of coffee")
    captions = Captions(turns.answerer.ranker.embed)
    indexer = Indexer(captions, turns.answerer.model, IndexSettings(), Floor())
    with closing(Wearers(DATA, StorageSettings())) as wearers:
        assert await indexer.step(wearers.get("ada"), at_once=True)


async def live_the_morning(model, morning, tokens):
    service = {"name": MODEL, "base_url": model.url}
    server = {"port": 0, "questions_per_minute": 1000}
    settings = find_settings(DATA, None).model_dump(exclude_unset=True)
    settings = BridgeSettings(**settings, model=service, transcriber=service, server=server)
    turns = await load_turns(settings)
    async with (
        serving(DATA, settings, turns) as url,
        signed_in(mock.Mock(url=url), key=tokens["owner"]) as owner,
    ):
        config = support.write_toml(
            Path("device.toml"),
            bridge={"url": url, "token": tokens["glasses"], "share_originals": True},
            camera={"file": support.write_video(Path("cup.mp4"), [scene(0)] * 40)},
            microphone={"file": "question.wav"},
            speaker={"device": "none"},
            conversation={"time_zone": "Europe/London", "follow_up_s": 0},
            store={"folder": STORE},
        )
        device = load_settings(DeviceSettings, config)
        (cookie,) = owner.client.cookie_jar
        tokens["session"] = cookie.value
        await owner.post("/devices", name="spare")
        await owner.post("/spending", questions="0.75", agent="0.25", daily_mb="50")
        model.script = answering("It is a cup of coffee.")
        await wear(device, model, "What am I looking at?")
        await wear(device, model, "Louder.")

        ada = Wearing(device, model, morning)
        await erase(ada, owner, morning)
        await talk(ada, owner, model)
        await add(ada, model, "tea")
        await add(ada, model, "jam")
        await ada.say("undo", "Undo that.")
        await evolve_skills(model)
        await index(turns, model)
        await ada.sync()
        with mock.patch.object(network, "is_metered", mock.AsyncMock(return_value=True)):
            await ada.sync()
        broken = wire.Keyframe(id="broken", at=clock.stamp(), novelty=1, picture=b"no picture")
        await ada.link.upload([broken], wire.Progress(store="other", mark=3))

        # The bridge stops before it has written a change, and the glasses lose their link.
        morning.skip(120)
        await delete_the_last_minute(owner, morning)
        with mock.patch.object(Workspace, "settle"):
            await add(ada, model, "rice")
        ada.see("unsent", 15)
        ada.store.add_return(wire.Return(id="cat-again", at=clock.stamp(), keyframe="cat"))
        ada.record("waiting", scene(15))
        await ada.close()


def evolve_views(model):
    """A run of `saccade evolve`, whose journal still has its pictures as if it had been stopped."""
    Path("task").mkdir()
    rows = []
    for number, second in enumerate((0, 4, 8, 12, 16)):
        cv2.imwrite(f"task/{number}.jpg", scene(second, (64, 48)))
        row = {"id": number, "question": "Is it grey?", "answer": "yes", "group_key": f"g{number}"}
        rows.append(json.dumps(row | {"images": [f"{number}.jpg"]}))
    Path("task/data.jsonl").write_text("\n".join(rows))
    Path("task/task.yaml").write_text("data: data.jsonl\nevolution: {rounds: 1, rule: paper}\n")

    def script(body):
        proposing = "Propose one change" in json.dumps(body["messages"][0])
        return chat([json.dumps({"rationale": "grey", "expr": "lum"}) if proposing else "no"])

    model.script = script
    evolve = f"evolve task/task.yaml --out task/run --model {MODEL} --base-url {model.url}"
    with mock.patch.object(Journal, "drop_pictures"):
        (history,) = listed("saccade", evolve)
    (kept := DATA / "evolution/ada/read-text").mkdir(parents=True)
    shutil.copy("task/run/history.json", kept)
    return history


def write_zip(name, members):
    with zipfile.ZipFile(HERE / name, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for member, data in sorted(members.items()):
            for place in (Path.cwd(), support.ROOT, HERE):
                assert os.fsencode(place) not in data, f"{member} names a folder of this machine"
            archive.writestr(member, data)


def zip_folder(folder):
    """It refuses a folder in which any table is empty."""
    for path in sorted(folder.rglob("*.db")):
        with closing(sqlite3.connect(path)) as db:
            tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            rows = {t: db.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for (t,) in tables}
        assert all(rows.values()), f"{path} has an empty table: {rows}"
    files = (path for path in folder.rglob("*") if path.is_file())
    write_zip(f"{folder}.zip", {str(path.relative_to(folder)): path.read_bytes() for path in files})


def read_as_released():
    """It opens the data, which changes it, so it comes after the zipping."""
    listings = {words: listed("saccade-bridge", f"{words} --data {DATA}") for words in LISTINGS}
    texts = {
        words: run("saccade-bridge", f"{words} --data {DATA}") for words in ("devices", "gate")
    }
    with closing(Wearers(DATA, StorageSettings())) as wearers:
        wearer = wearers.get("ada")
        with zipfile.ZipFile(io.BytesIO(exported := b"".join(export(wearer)))) as archive:
            assert archive.testzip() is None
        (HERE / "export.zip").write_bytes(exported)
        ids = support.column(wearer.database.path, "SELECT id FROM cases")
        evidence = {
            id: [
                [len(value) if isinstance(value, bytes) else value for value in astuple(each)]
                for each in wearer.cases.evidence(id)
            ]
            for id in ids
        }
        captions = {id: wearer.shown.captions(id) for id in ids}
    return {
        "listings": listings,
        "texts": texts,
        "evidence": evidence,
        "captions": captions,
        "device skills": listed("saccade-device", "skills --config device.toml"),
    }


def write_json(name, value):
    """One line for each entry of the second level, which keeps the file short and searchable."""
    sections = []
    for key, section in value.items():
        entries = ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in section.items())
        sections.append(f" {json.dumps(key)}: {{\n{entries}\n }}")
    text = "{\n" + ",\n".join(sections) + "\n}\n"
    assert str(Path.cwd()) not in text
    (HERE / name).write_text(text)


def write_surface():
    link = {"url": "https://bridge.example.org", "token": "sac_example"}
    device = DeviceSettings(bridge=link, store={"folder": "store"})
    settings = {
        "bridge.toml": BridgeSettings().model_dump(mode="json"),
        "device.toml": device.model_dump(mode="json"),
    }
    python = {name: surface.python_name(name) for name in PYTHON_NAMES}
    commands = surface.commands(support.ROOT)
    write_json("surface.json", {"commands": commands, "settings": settings, "python": python})


def make(model, morning, recorder):
    def bridge(words):
        return listed("saccade-bridge", f"{words} --data {DATA}")[0]

    issued = {
        "glasses": bridge("pair glasses --wearer ada"),
        "program": bridge("pair laptop --wearer ada --program"),
        "revoked": bridge("pair lost --wearer ada"),
        "owner": bridge("owner ada"),
    }
    tokens = {role: each.get("token") or each["key"] for role, each in issued.items()}
    run("saccade-bridge", f"revoke lost --data {DATA}")
    support.write_toml(
        DATA / "bridge.toml",
        answers={"keyframes": 1},
        index={"method": "none"},
        evolver={"nightly": False},
        storage={"days": 36_500},
    )
    plants = support.skill(
        "water-plants",
        "Say whether a plant needs water.",
        view={"overview_long_edge_px": 160, "min_relevance": 0.5},
        layout={"max_images_per_request": 1},
    )
    save_skills([plants], Path("own"))
    run("saccade-bridge", f"skills import own --data {DATA}")
    history = evolve_views(model)
    Path("question.wav").write_bytes(sound.to_wav(support.spoken_question()))
    asyncio.run(live_the_morning(model, morning, tokens))
    run("saccade-bridge", f"backup backup --data {DATA}")
    for name in ("bridge", "device", "backup", "task"):
        zip_folder(Path(name))
    read = read_as_released()
    run("saccade-bridge", f"skills export bank --data {DATA}")
    zip_folder(Path("bank"))
    write_zip("wire.zip", recorder.messages)
    outputs = {
        "device skills": read.pop("device skills"),
        "evolve": history,
        "pair": [*issued["glasses"]],
        "owner": [*issued["owner"]],
    }
    write_json("expected.json", {"tokens": tokens, "outputs": outputs, **read})
    write_surface()


def main():
    morning, recorder = MorningClock(), WireRecorder()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(ModelServer()) as model,
        mock.patch.object(time, "time", morning.utc),
        mock.patch.object(clock, "source", morning),
        mock.patch.object(clock, "_boot", return_value="0123456789abcdef"),
        mock.patch.object(network, "is_metered", mock.AsyncMock(return_value=False)),
        mock.patch.object(wire, "pack", recorder.pack),
    ):
        os.chdir(folder)
        make(model, morning, recorder)


if __name__ == "__main__":
    main()
