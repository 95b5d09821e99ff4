import time

import pytest

from device.system import clock
from saccade import wire
from saccade.skills.bank import Bank
from tests.fakes.model_server import pictures_in, texts_in
from tests.support import ago, ask, keyframe, question, skill


@pytest.fixture
def long_uptime(monkeypatch):
    monkeypatch.setattr(clock, "device_time", lambda: ago(0))


async def test_an_answer_has_the_photo_eight_keyframes_and_their_ages(bridge, model, long_uptime):
    model.transcript = "What just happened?"
    bridge.wearer.set_bank(Bank([skill("what-just-happened")]), "one with no interface")
    async with bridge.up(), bridge.link() as link:
        await link.upload([keyframe(f"k{i}", at=ago(300 - 10 * i)) for i in range(30)])
        replies = await ask(link, question("q", at=ago(0)))
    assert [r.kind for r in replies] == ["heard", "sentence", "sentence", "done"]
    assert [p.shape[1] for p in pictures_in(model.requests[0])] == [160] * 8 + [640]
    assert texts_in(model.requests[0])[0] == "Taken 4 minutes before the question:"
    *_, newest, photo, _now, asked = texts_in(model.requests[0])
    assert newest == "Taken 10 seconds before the question:"
    assert (photo, asked) == ("Taken as the question was asked:", "What just happened?")
    answer = bridge.wearer.turns.get("q").answer
    assert answer.frames == ["q", "k29", "k28", "k27", "k26", "k22", "k16", "k9", "k3"]
    assert (answer.skills[0], answer.input_tokens) == ("what-just-happened", 900)


async def test_a_late_question_sees_only_what_came_before_it(bridge, long_uptime):
    async with bridge.up(), bridge.link() as link:
        await link.upload([keyframe("before", at=ago(500)), keyframe("after", at=ago(5))])
        await ask(link, question("q", at=ago(400)))
    turn = bridge.wearer.turns.get("q")
    assert turn.answer.frames == ["q", "before"]
    assert turn.asked_at == pytest.approx(time.time() - 400, abs=30)


async def test_a_time_from_a_boot_never_seen_is_called_uncertain(bridge, model, long_uptime):
    async with bridge.up(), bridge.link() as link:
        await link.upload([keyframe("k", at=wire.DeviceTime(boot="earlier", t=5))])
        await ask(link, question("q"))
    assert texts_in(model.requests[0])[0].startswith("Taken at an unknown time, at least 28 hours")
