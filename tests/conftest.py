import asyncio
import gc
import shutil
import subprocess
from contextlib import asynccontextmanager, closing
from functools import cache
from pathlib import Path

import gpiozero
import hypothesis
import pytest
from gpiozero.pins.mock import MockFactory
from httpx2._transports import default as http_transport
from huggingface_hub import constants

from cloud_bridge.answering import answerer
from cloud_bridge.api import uploads
from cloud_bridge.app import load_models, serving
from cloud_bridge.core.similarity import image_descriptor
from cloud_bridge.learning import feedback
from cloud_bridge.models.embedding import Embedder
from cloud_bridge.pipeline.handlers import agent
from cloud_bridge.retrieval.skills import SkillRanker
from cloud_bridge.settings import BridgeSettings, StorageSettings
from cloud_bridge.storage.devices import DeviceRegistry
from cloud_bridge.storage.wearers import Wearer, WearerRegistry
from device import app as assembly
from device import doctor
from device.capture import loop, renderer
from device.doctor import link
from device.drivers import battery
from device.drivers.audio import synthesis
from device.settings import LinkSettings, StoreSettings
from device.storage.originals import OriginalFiles
from device.storage.store import DeviceStore
from device.sync.client import open_client
from device.system import wall_clock
from device.voice import gestures, ocr, session
from tests.fakes.direct_link import BareBridge, FakeTime
from tests.fakes.model_server import ModelServer
from tests.fakes.picamera import Board
from tests.fakes.room import Room
from tests.support import ORIGINALS_BY_KEY, PATIENCE, PROGRAMS, free_port, scene

pytest_plugins = ["tests.blocking"]

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis.settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest tests go first, or one worker is left with them while the other idles."""
    items.sort(key=time_limit, reverse=True)
    for item in items:
        if "bridge" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
    for item in filter(time_limit, items):
        item.add_marker(pytest.mark.timeout(time_limit(item) * PATIENCE), append=False)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The imported libraries are most of the heap, and the garbage collector would walk them."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def time_limit(item):
    """The limit that a long test sets for itself, which stands for its length."""
    marker = item.get_closest_marker("timeout")
    return marker.args[0] if marker else 0


@cache
def shared_embedder():
    """The real embedder, loaded once. It embeds each text once, as the result never differs."""
    embedder = Embedder()
    embedder.embed = cache(embedder.embed)
    return embedder


@pytest.fixture(scope="session", autouse=True)
def computed_once():
    """Caches for real work that most tests would repeat with the same result."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(answerer, "Embedder", shared_embedder)
        descriptor = cache(image_descriptor)
        for module in (feedback, uploads):
            patch.setattr(module, "image_descriptor", descriptor)
        trust = cache(http_transport.create_ssl_context)
        patch.setattr(http_transport, "create_ssl_context", trust)
        yield


@pytest.fixture(autouse=True)
def originals_noted(monkeypatch):
    def noting(files, table, original, write=OriginalFiles.write):
        key, place = write(files, table, original)
        ORIGINALS_BY_KEY[key] = original
        return key, place

    ORIGINALS_BY_KEY.clear()
    monkeypatch.setattr(OriginalFiles, "write", noting)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """Stretches the deadlines for work that an emulated processor does slowly."""
    for module, *names in (
        (agent, "FIRST_NOTICE_S"),
        (doctor, "CHECK_DEADLINE_S"),
        (link, "CONVERSATION_S"),
        (loop, "PHOTO_DEADLINE_S", "STEP_DEADLINE_S"),
        (ocr, "DEADLINE_S"),
        (renderer, "_DEADLINE_S"),
        (session, "RECEIPT_S"),
        (synthesis, "DEADLINE_S"),
    ):
        for name in names:
            monkeypatch.setattr(module, name, getattr(module, name) * PATIENCE)


@pytest.fixture(autouse=True)
def no_keys_and_no_real_data(monkeypatch, tmp_path):
    monkeypatch.setattr(battery, "POWER_SUPPLIES", tmp_path / "power_supply")
    monkeypatch.setattr(wall_clock, "SYNCHRONIZED", tmp_path / "synchronized")
    for provider in ("GEMINI", "GOOGLE", "OPENAI", "ANTHROPIC", "SACCADE"):
        monkeypatch.delenv(f"{provider}_API_KEY", raising=False)
    monkeypatch.setenv("HF_HOME", constants.HF_HOME)  # the models stay where they are
    for folder in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(folder, str(tmp_path / folder.lower()))


@pytest.fixture
def model():
    with closing(ModelServer()) as server:
        yield server


@pytest.fixture(scope="session")
def ranker():
    return SkillRanker(shared_embedder().embed)


@pytest.fixture
def store(tmp_path):
    store = DeviceStore(StoreSettings(folder=tmp_path / "device"))
    with closing(store.database):
        yield store


@pytest.fixture
def room(monkeypatch):
    room = Room()
    room.board = Board(monkeypatch, sensor=(640, 480))
    room.board.picture = scene(1)
    for name in ("open_microphone", "open_speaker", "Synthesizer"):
        monkeypatch.setattr(assembly, name, lambda _: room)
    return room


@pytest.fixture
def button(monkeypatch):
    """On GPIO 17. Calling it presses it so many times."""
    monkeypatch.setattr(gpiozero.Device, "pin_factory", MockFactory())
    monkeypatch.setattr(gestures, "LONG_S", 0.2)
    monkeypatch.setattr(gestures, "SHUT_DOWN_S", 0.3)
    monkeypatch.setattr(gestures, "GAP_S", 0.1)

    async def press(times=1, long=False):
        pin = gpiozero.Device.pin_factory.pin(17)
        for _ in range(times):
            pin.drive_low()
            if long:
                await asyncio.sleep(2 * gestures.LONG_S)
            pin.drive_high()
        await asyncio.sleep(1.5 * gestures.GAP_S)

    return press


class Bridge:
    """The real bridge in this process, with the scripted model, always on the same port."""

    def __init__(self, data, model):
        self.data, self.port = data, free_port()
        self.service = {"name": "scripted", "base_url": model.url}
        self.index, self.agent = {"method": "none"}, {}
        # A scripted answer is about nothing in the picture, so the specialists would overrule it.
        self.perception, self.questions = {"enabled": False}, {}
        self.integrations = {}
        self.devices = DeviceRegistry(data)
        self.token = self.devices.pair("ada")
        self.url = f"http://127.0.0.1:{self.port}"
        self.wearers = WearerRegistry(data, self.settings().storage)
        self.wearer = self.wearers.get("ada")

    def settings(self, **server):
        server = {"port": self.port} | server
        tables = {"server": server, "index": self.index, "agent": self.agent}
        tables |= {"perception": self.perception, "questions": self.questions}
        tables |= self.integrations
        tables["answers"] = {"device_wait_s": min(10 * PATIENCE, 60)}
        # A nightly round would call the model in tests that happen to run early in the morning.
        tables["evolver"] = {"nightly": False}
        return BridgeSettings(model=self.service, transcriber=self.service, **tables)

    @asynccontextmanager
    async def up(self, **server):
        settings = self.settings(**server)
        self.models = await load_models(settings)
        async with serving(self.data, settings, self.models):
            yield self

    def link(self, **settings):
        return open_client(LinkSettings(**{"url": self.url, "token": self.token} | settings))


@pytest.fixture(scope="session")
def new_wearer(tmp_path_factory):
    """An empty wearer's database. To copy it is quicker than to run its migrations."""
    path = tmp_path_factory.mktemp("new") / "wearers" / "ada.db"
    Wearer(path, StorageSettings()).close()
    return path


@pytest.fixture
def bridge(tmp_path, model, new_wearer):
    if not (data := tmp_path / "bridge").exists():  # a test may have brought its own
        shutil.copytree(new_wearer.parent.parent, data)
    bridge = Bridge(data, model)
    with closing(bridge.devices), closing(bridge.wearers):
        yield bridge


@pytest.fixture
def bare_bridge(tmp_path, monkeypatch):
    monkeypatch.setattr("device.drivers.network.is_metered", lambda: asyncio.sleep(0, True))
    with closing(BareBridge(tmp_path / "bridge")) as bridge:
        yield bridge


@pytest.fixture
def fake_time(monkeypatch):
    return FakeTime(monkeypatch)


@pytest.fixture
def start(tmp_path):
    """Starts a program, with its output in `process.log`, and kills it after the test."""
    processes = []

    def start(program, *arguments, **options):
        log = tmp_path / f"{Path(program).name}-{len(processes)}.log"
        path = PROGRAMS / program if program.startswith("saccade") else program
        with log.open("w") as output:
            command = [path, *map(str, arguments)]
            process = subprocess.Popen(command, stdout=output, stderr=output, **options)
        process.log = log
        processes.append(process)
        return process

    yield start
    for process in reversed(processes):
        process.kill()
        process.wait()
        print(process.log.read_text())
