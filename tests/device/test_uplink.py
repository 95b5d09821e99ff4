"""Returns, the allowance and the bank's gate settings, between a real device and bridge."""

import asyncio
import time

import pytest

from device.capture.recorder import CapturePolicy, KeyframeRecorder
from device.sync.data_budget import DataBudget
from device.sync.skill_cache import SkillCache
from device.system import clock
from saccade import wire
from saccade.gate import GateSettings
from saccade.skills.bank import Bank
from tests.scenes import looks, photo
from tests.support import arrived, assert_one_line, column, keyframe, question, run, uplink


async def test_the_model_is_told_the_pictures_own_time_after_a_return(bridge, store, model):
    keeper, start = KeyframeRecorder(store, 0), clock.seconds() - 60
    for frame in looks((photo("coffee"), 4), (photo("rocket"), 46), (photo("coffee"), 4)):
        frame.t += start
        keeper.see(frame, CapturePolicy(GateSettings()))
    assert (store.counts()["keyframes_stored"], store.counts()["returns_stored"]) == (2, 1)
    async with bridge.up(), bridge.link() as link:
        again = [record for record in store.batch(1e6) if isinstance(record, wire.Revisit)]
        await link.upload(again)  # before its keyframe, and then a second time
        assert await uplink(link, store).drain()
        await link.ask(question("q", at=clock.stamp(start + 60)), print)
    away, desk = bridge.wearer.timeline.before(time.time(), 10)
    assert desk.at.utc < away.at.utc < desk.again
    assert column(bridge.data / "wearers/ada.db", "SELECT count(*) FROM returns") == [1]
    told = str(model.requests[-1])
    assert "Taken 60 seconds before the question. The wearer looked there again 10 seconds" in told
    assert "things may have come or gone" in told


async def test_an_allowance_goes_on_the_most_novel_and_questions_still_pass(bridge, store):
    for number, novelty in enumerate([0.1, 0.9, 0.2, 0.8, 0.3, 0.15, 0.05, 0.12]):
        store.add_keyframe(keyframe(f"k{number}", novelty), b"")
    replies = []
    async with bridge.up(), bridge.link() as link:
        assert await uplink(link, store, daily_mb=0).drain()  # only the bank comes
        assert arrived(bridge) == []
        spent = column(store.database.path, "SELECT total(bytes) FROM spending")[0]
        rationed = uplink(link, store, daily_mb=48 * (spent + 3500) / 1e6)
        assert await rationed.drain()
        assert sorted(arrived(bridge)) == ["k1", "k3"]
        assert rationed.room.thrift > 2
        await link.ask(question("q"), replies.append)
        assert replies[-1] == wire.Done()
        assert await uplink(link, store).drain()
    assert len(arrived(bridge)) == 8


@pytest.mark.parametrize("first_clock_days", [0, 30])
def test_no_day_goes_over_and_the_evening_is_not_starved(store, first_clock_days):
    spent = {}
    for minute in range(-1, 48 * 60, 4):
        allowance = DataBudget(store.database)  # as after a restart
        allowance.daily_mb = 10
        allowance.set_time(1e9 + 60 * minute + (minute < 0) * first_clock_days * 86_400)
        room = allowance.book(0)
        spent[minute] = 50_000 if room.now > 0 and room.today >= 50_000 else 0
        allowance.book(spent[minute])

    def between(start_h, end_h):
        return sum(n for minute, n in spent.items() if start_h * 60 < minute <= end_h * 60)

    assert all(9.5e6 <= between(hour, hour + 23.9) <= 10e6 for hour in range(24))
    assert all(between(hour, hour + 1) > 0.5e6 for hour in range(11))


async def test_the_count_of_bytes_is_no_less_than_what_crosses_the_socket(bridge, store):
    crossed = []

    async def relay(reader, writer):
        async def pump(source, sink):
            while data := await source.read(65536):
                crossed.append(len(data))
                sink.write(data)
            sink.close()

        theirs, ours = await asyncio.open_connection("127.0.0.1", bridge.port)
        await asyncio.gather(pump(reader, ours), pump(theirs, writer))

    proxy = await asyncio.start_server(relay, "127.0.0.1")
    url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
    async with bridge.up(), proxy, bridge.link(url=url) as link:
        for number in range(5):
            await link.upload([keyframe(f"k{number}")])
        await link.bank_changes(None)
        await link.ask(question("q"), print)
        # The count also has the headers of packets, which a socket does not show.
        assert sum(crossed) < link.take_count() < 1.3 * sum(crossed)


async def test_gate_settings_come_with_the_bank_and_the_devices_own_win(bridge, store):
    def change(*flags):
        return run("saccade-bridge", "gate", "--data", bridge.data, *flags)

    assert "50" in change("--daily-mb", 50, "--threshold", 2).stdout
    assert_one_line(change("--threshold", 0), "threshold")
    async with bridge.up(), bridge.link() as link:
        replica = SkillCache(link, store.database, GateSettings(threshold=1))

        async def synced():
            await replica.follow((await link.upload([])).bank)
            return await replica.gate()

        assert await replica.gate() == GateSettings(threshold=1)
        assert (await synced()).model_dump() == GateSettings(daily_mb=50).model_dump()
        change("--reset", "--name", "Paper")
        assert (await synced()).model_dump() == GateSettings(name="paper").model_dump()
        for sent, name in (({"name": "handmade", "new": 1}, "handmade"), ({"name": 1}, "fixation")):
            bridge.wearer.change_bank(lambda old, sent=sent: Bank([], sent), "from the future")
            assert (await synced()).name == name


def test_new_settings_lose_no_frame_that_was_held(store):
    keeper, frames = KeyframeRecorder(store, 0), list(looks((photo("coffee"), 0.5)))
    keeper.see(frames[0], CapturePolicy(GateSettings()))
    keeper.see(frames[1], CapturePolicy(GateSettings(threshold=2)))
    assert store.counts()["keyframes_stored"] == 1
