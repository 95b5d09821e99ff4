"""Faults of the card, the link, the clock and the board. Cameras and sound have their own files."""

import asyncio
import os
import socket
import subprocess
import time
from contextlib import closing, suppress

import gpiozero
import pytest
from gpiozero.pins.mock import MockFactory

from cloud_bridge.privacy.erasure import reapply_erasures
from cloud_bridge.seeds import seed_bank
from cloud_bridge.storage import backup
from cloud_bridge.storage.devices import DeviceRegistry
from device import doctor, health
from device.drivers import board, network
from device.health import Health
from device.settings import DeviceSettings, StoreSettings
from device.storage import database
from device.storage.store import DeviceStore
from device.system import clock, watchdog
from device.system.faults import Faults
from saccade.errors import SaccadeError
from saccade.skills.bank import Bank
from saccade.skills.history import BankHistory
from saccade.worker import stuck_workers
from tests.fakes.room import worn
from tests.support import arrived, column, keyframe, question, scene, skill, until, uplink


def said(room, words):
    return any(words in sentence for sentence in room.said)


@pytest.fixture
def small_card(tmp_path):
    card = tmp_path / "card"
    card.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=30m", "card", card]).returncode:
        pytest.skip("a disk that really fills needs root")
    yield card
    subprocess.run(["umount", "--lazy", card], check=True)


def fill(card):
    with suppress(OSError), (card / "junk").open("wb", buffering=0) as junk:
        while junk.write(bytes(4096)):
            pass


def test_the_store_never_fills_the_card_itself(small_card):
    store = DeviceStore(StoreSettings(folder=small_card))
    with closing(store.database):
        for number in range(100):
            store.add_keyframe(keyframe(f"k{number}"), bytes(500_000))
        assert "nearly full" in store.database.tend().spoken
        assert store.counts()["keyframes_waiting"] == 100


@pytest.mark.parametrize("from_the_start", [False, True])
async def test_on_a_full_card_it_says_so_and_answers(bridge, room, small_card, from_the_start):
    if from_the_start:
        fill(small_card)
    async with bridge.up(), worn(bridge, store={"folder": small_card}) as glasses:
        await until(lambda: glasses.store.counts().get("keyframes_stored"))
        fill(small_card)
        room.board.picture = scene(2)
        await until(lambda: said(room, "My card is full"))
        room.ask()
        await until(lambda: said(room, "It is a cat."))
        await until(lambda: arrived(bridge))


def test_what_waited_in_memory_goes_back_to_the_card(small_card, monkeypatch):
    monkeypatch.setattr(database, "RETRY_S", 0)
    store = DeviceStore(StoreSettings(folder=small_card))
    store.add_question(question("before"))
    bank = BankHistory(store.database, 2).change(lambda _: seed_bank(), "synced")
    fill(small_card)
    store.add_keyframe(keyframe("k"), bytes(5_000_000))
    assert BankHistory(store.database, 2).current().version == bank.version
    store.add_question(question("during"))
    assert "wait in memory" in str(store.database.tend())
    (small_card / "junk").unlink()
    store.database.tend()
    store.database.close()
    assert column(small_card / "device.db", "SELECT id FROM questions") == ["before", "during"]
    assert column(small_card / "device.db", "SELECT id FROM outbox") == ["k"]


async def test_a_garbled_database_is_set_aside_and_the_wearer_is_told(
    bridge, room, tmp_path, monkeypatch
):
    monkeypatch.setattr("device.sync.uploader.LINGER_S", 0.1)
    (tmp_path / "device.db").write_bytes(b"garbage" * 999)
    async with bridge.up(), worn(bridge, store={"folder": tmp_path}):
        await until(lambda: said(room, "My store was damaged") and arrived(bridge), 60)
    assert (tmp_path / "corrupt-0001/device.db").read_bytes() == b"garbage" * 999


@pytest.mark.parametrize(
    ("offset", "damage"),
    [(0, bytes(4096)), (0, b"\r" * 4096), (3584, bytes(512)), (4060, b"x")],
    ids=["page", "header", "sector", "byte"],
)
def test_any_damaged_page_is_survived(tmp_path, offset, damage):
    store = DeviceStore(StoreSettings(folder=tmp_path))
    picture, asked = keyframe("new"), question("new", photo=False)
    for number in range(8):
        store.add_keyframe(picture.model_copy(update={"id": f"k{number}"}), bytes(1000))
        store.add_question(asked.model_copy(update={"id": f"q{number}"}))
    store.database.close()
    sound = store.database.path.read_bytes()
    for start in range(offset, len(sound), 4096):
        folder = tmp_path / str(start)
        folder.mkdir()
        (folder / "device.db").write_bytes(sound[:start] + damage + sound[start + len(damage) :])
        store = DeviceStore(StoreSettings(folder=folder))
        with closing(store.database):
            store.add_keyframe(picture, b"")
            store.add_question(asked)
            records, questions = {each.id for each in store.batch(1e9)}, set()
            while ids := store.waiting_questions():
                if waiting := store.question(ids[0]):
                    questions.add(waiting.id)
                    store.settle_question(waiting.id)
            assert "new" in records & questions
            assert not store.database.in_memory
            assert store.progress().mark == 0
            assert len(records) + len(questions) == 18 or store.database.set_aside()
            lists_them = start < 4096 or b"CREATE TABLE outbox" in sound[start - offset :][:4096]
            assert len(records) + len(questions) >= 10 or lists_them


@pytest.mark.parametrize("days", [30, -30])
async def test_a_step_of_the_date_on_both_sides_keeps_order_and_ages(
    bridge, store, monkeypatch, days
):
    now, real = clock.seconds(), time.time
    async with bridge.up(), bridge.link() as link:
        sender = uplink(link, store, daily_mb=100)
        store.add_keyframe(keyframe("first", at=clock.stamp(now - 20)), b"")
        assert await sender.drain()
        monkeypatch.setattr(time, "time", lambda: real() + days * 86_400)
        store.add_keyframe(keyframe("second", at=clock.stamp(now - 10)), b"")
        assert await sender.drain()
    seen = bridge.wearer.timeline.before(time.time(), 9)
    assert [each.id for each in seen] == ["first", "second"]
    assert seen[1].at.utc - seen[0].at.utc == pytest.approx(10, abs=5)


async def relay(bridge, reply_bytes):
    """A link that passes requests on, and of each connection's replies only so many bytes."""

    async def connect(reader, writer):
        async def pump(source, sink, limit):
            while data := await source.read(65536):
                sink.write(data[: max(limit, 0)])
                limit -= len(data)
            sink.close()

        theirs, ours = await asyncio.open_connection("127.0.0.1", bridge.port)
        with suppress(OSError, asyncio.CancelledError):
            await asyncio.gather(
                pump(reader, ours, 10**9), pump(theirs, writer, reply_bytes.pop(0))
            )

    server = await asyncio.start_server(connect, "127.0.0.1")
    return closing(server), f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"


@pytest.mark.parametrize("passed", [0, 2000], ids=["the receipt", "half of the bank"])
async def test_a_link_that_swallows_replies(bridge, store, passed):
    store.add_keyframe(keyframe("k"), b"")
    server, url = await relay(bridge, [passed, 10**9])
    async with bridge.up(), bridge.link(url=url, timeout_s=3) as link:
        with server:
            sender = uplink(link, store)
            assert not await sender.drain()
            assert column(store.database.path, "SELECT version FROM bank_versions") == []
            assert await sender.drain()
    assert arrived(bridge) == ["k"]
    assert column(store.database.path, "SELECT version FROM bank_versions") == [
        bridge.wearer.bank().version
    ]


async def test_a_revoked_token_is_spoken_and_the_question_is_kept(bridge, room):
    bridge.devices.revoke("ada")
    async with bridge.up(), worn(bridge) as glasses:
        room.ask()
        await until(lambda: said(room, "Pair them again. I'll keep your question"))
        assert glasses.store.counts()["questions_waiting"] == 1


async def test_a_restored_bridge_gets_its_keyframes_again(bridge, store, tmp_path):
    async def send(*ids):
        async with bridge.up(), bridge.link() as link:
            for id in ids:
                store.add_keyframe(keyframe(id), b"")
                assert await uplink(link, store).drain()

    stolen = bridge.devices.pair("stolen")
    await send("a", "b")
    old = bridge.wearer.bank()
    backup.back_up(bridge.data, tmp_path / "monday")
    bridge.devices.revoke("stolen")
    bridge.wearer.change_bank(lambda _: Bank([skill("newer")]), "test")
    await send("c", "d", "e")
    with backup.sole_use(bridge.data), pytest.raises(SaccadeError, match="stop it first"):
        backup.restore(tmp_path / "monday", bridge.data, reapply_erasures)
    aside = backup.restore(tmp_path / "monday", bridge.data, reapply_erasures)
    assert (aside / "wearers/ada.db").exists()
    assert sorted(arrived(bridge)) == ["a", "b"]
    await send("f", "g")
    assert sorted(arrived(bridge)) == list("abcdefg")
    assert store.counts()["records_sent_again"] == 4
    assert column(store.database.path, "SELECT version FROM bank_versions")[-1] == old.version
    with closing(DeviceRegistry(bridge.data)) as devices:
        assert devices.find(stolen) is None


def test_a_damaged_backup_replaces_nothing(bridge, tmp_path):
    backup.back_up(bridge.data, tmp_path / "monday")
    (tmp_path / "monday/wearers/ada.db").write_bytes(b"garbage" * 999)
    with pytest.raises(SaccadeError, match="cannot copy"):
        backup.restore(tmp_path / "monday", bridge.data, reapply_erasures)
    assert not list(bridge.data.glob("replaced-*"))


@pytest.fixture
def sensors(tmp_path, monkeypatch):
    def show(celsius=50, alarm=0):
        files = {"0/name": "cpu_thermal", "0/temp": celsius * 1000}
        for name, value in (files | {"1/name": "rpi_volt", "1/in0_lcrit_alarm": alarm}).items():
            (tmp_path / f"hwmon{name}").parent.mkdir(exist_ok=True)
            (tmp_path / f"hwmon{name}").write_text(f"{value}\n")

    monkeypatch.setattr(board, "SENSORS", tmp_path)
    return show


@pytest.mark.parametrize(
    ("reading", "slowdown", "words"),
    [({"celsius": 76}, 2, "hot"), ({"celsius": 81}, 4, "hot"), ({"alarm": 1}, 4, "power is low")],
)
async def test_heat_and_low_voltage_slow_it_for_a_while(
    store, sensors, monkeypatch, reading, slowdown, words
):
    spoken = []
    watch = Health(store, Faults(spoken.append))
    for state in (reading, {}, reading, {}):
        sensors(**state)
        await watch.check()
        assert watch.slowdown == slowdown
    assert [words in each for each in spoken] == [True]
    monkeypatch.setattr(health, "HOLD_S", 0)
    assert watch.slowdown == 1


async def test_heat_slows_the_sensor_and_the_light_shows_the_camera(
    bridge, room, sensors, monkeypatch
):
    monkeypatch.setattr(gpiozero.Device, "pin_factory", MockFactory())
    light = gpiozero.Device.pin_factory.pin(27)
    sensors(celsius=85)
    async with worn(bridge, camera={"led_pin": 27}):
        await until(lambda: (200_000, 200_000) in room.board.calls and light.state)
        room.board.connected = False
        await until(lambda: not light.state)


async def test_the_watchdog_is_fed_through_a_fault_but_not_a_hang(
    bridge, room, tmp_path, monkeypatch
):
    monkeypatch.setattr(watchdog, "PATIENCE_S", 3)
    monkeypatch.setenv("NOTIFY_SOCKET", f"@saccade-test-{os.getpid()}")
    monkeypatch.setenv("WATCHDOG_USEC", "400000")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0saccade-test-{os.getpid()}")
        systemd.settimeout(30)

        def fed():
            systemd.settimeout(0)
            with suppress(BlockingIOError):
                while systemd.recv(99):
                    pass
            systemd.settimeout(2)
            with suppress(TimeoutError):
                return systemd.recv(99) == b"WATCHDOG=1"

        room.board.connected = False
        async with worn(bridge):
            assert await asyncio.to_thread(systemd.recv, 99) == b"READY=1"
            await until(lambda: said(room, "The camera is not working."))
            await asyncio.sleep(3.5)
            await until(fed)
            room.board.responding.clear()
            room.board.connected = True
            await until(lambda: "start" in room.board.calls and not fed())
            room.board.responding.set()
            await until(fed)


@pytest.mark.parametrize(("reply", "sent"), [("u 4", 1), ("u 2", 1), ("u 3", 0), (None, 0)])
async def test_the_allowance_counts_only_metered_links(bridge, store, monkeypatch, reply, sent):
    monkeypatch.setattr(network, "output_of", lambda *_: asyncio.sleep(0, reply))
    store.add_keyframe(keyframe("k"), b"")
    async with bridge.up(), bridge.link() as link:
        assert await uplink(link, store, daily_mb=0).drain()
    assert len(arrived(bridge)) == sent
    assert bool(column(store.database.path, "SELECT bytes FROM spending")) == (not sent)


async def test_the_doctor_names_a_fix_for_each_part(bridge, room, sensors, monkeypatch):
    modem = '{"modem": {"generic": {"state": "failed", "state-failed-reason": "sim-missing", '
    replies = {
        "nmcli": "gsm",
        "mmcli": modem + '"signal-quality": {"value": "0"}}}}',
        "timedatectl": "no",
    }
    monkeypatch.setattr(doctor, "output_of", lambda name, *_: asyncio.sleep(0, replies[name]))
    monkeypatch.setattr(database, "RESERVE_BYTES", 10**18)
    monkeypatch.setattr(gpiozero.Device, "pin_factory", None)
    sensors(celsius=85, alarm=1)
    room.board.connected = False
    broken = DeviceSettings(
        bridge={"url": bridge.url, "token": "t"},
        microphone={"device": "missing"},
        speaker={"device": "missing"},
        conversation={"button_pin": 17},
    )
    found = {each.part: each.detail async for each in doctor.examine(broken) if not each.ok}
    fixes = {
        "camera": "check the ribbon",
        "microphone": "the choices are",
        "speaker": "the choices are",
        "button": "gpio group",
        "modem": "put one in",
        "clock": "set-ntp",
        "disk": "larger card",
        "temperature": "heat sink",
        "power": "thick cable",
        "bridge": "check the network",
    }
    assert found.keys() == fixes.keys()
    assert {part: found[part] for part in fixes if fixes[part] not in found[part]} == {}


async def test_it_can_be_stopped_while_the_camera_hangs(bridge, room):
    async with asyncio.timeout(60), worn(bridge) as glasses:
        await until(lambda: glasses.watcher.verdicts)
        room.board.responding.clear()
        await until(lambda: stuck_workers(0.5))
    assert "camera" in stuck_workers(0.5)
    room.board.responding.set()
