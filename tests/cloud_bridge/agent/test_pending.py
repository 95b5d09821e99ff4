"""Changes that the spoken words did not permit, through the real bridge."""

import pytest

from cloud_bridge.agent import pending
from device.system import clock
from saccade import wire
from tests.fakes.talk import Talk
from tests.fakes.worker import ADD, LIST, MILK, append, doing, write

UNASKED = doing(append(LIST, "- tea"), says="Tea is on your list.", unasked=True)
NOTHING_WAITS = "No change is waiting for a yes any more. I have changed nothing."


async def offer(say):
    say.model.script = UNASKED
    assert await say("What is this?") == 'Shall I add "tea" to shopping list?'


async def test_a_yes_applies_it_once_and_undo_takes_it_back(say, model, files):
    await offer(say)
    assert not (files / LIST).exists()
    for _ in range(2):
        assert await say("Yes, please.", id="yes") == 'I added "tea" to shopping list.'
    assert ((files / LIST).read_text(), len(model.requests)) == ("- tea\n", 3)
    assert await say("Undo that.") == 'I have undone: add "tea" to shopping list'
    assert not (files / LIST).exists()


async def test_a_no_drops_it_and_undo_then_spares_older_work(say, model, files):
    model.script = MILK
    await say(ADD)
    await offer(say)
    assert await say("No.") == "All right. I have changed nothing."
    assert await say("Undo that.") == "That request changed nothing."
    assert (files / LIST).read_text() == "- oat milk\n"


async def test_the_permitted_part_of_a_change_waits_with_the_rest(say, model, files):
    (files / LIST).write_text("- bread\n")
    model.script = doing([write("notes.md", "Hello."), ("delete_file", {"path": LIST})])
    assert await say(ADD) == 'Shall I add "Hello." to notes, and delete the file shopping list?'
    assert ((files / "notes.md").exists(), (files / LIST).exists()) == (False, True)
    await say("Go ahead.")
    assert ((files / "notes.md").exists(), (files / LIST).exists()) == (True, False)


@pytest.mark.parametrize(("between", "applied"), [("Louder.", False), ("Repeat that.", True)])
async def test_only_hearing_it_again_may_come_before_the_yes(say, files, between, applied):
    say.commands = ["louder", "repeat"]
    await offer(say)
    await say(between)
    assert (await say("Yes.") != NOTHING_WAITS, (files / LIST).exists()) == (applied, applied)


async def test_another_question_drops_it(say, model, files):
    await offer(say)
    model.script = MILK
    await say("What colour is it?")
    await say("Yes.")
    assert not (files / LIST).exists()


async def test_a_yes_from_before_the_offer_is_no_answer_to_it(say, model, files):
    model.script = UNASKED
    await say("What is this?", ago=60)
    assert await say("Yes.", ago=50) == NOTHING_WAITS
    assert not (files / LIST).exists()


async def test_an_erasure_drops_it(say, files):
    await offer(say)
    now = clock.device_time()
    earlier = wire.BootSpan(boot=now.boot, start=now.t - 900, end=now.t - 600)
    await say.link.upload([wire.Erasure(id="e", at=now, spans=[earlier])])
    assert await say("Yes.") == NOTHING_WAITS
    assert not (files / LIST).exists()


async def test_it_expires(say, files, monkeypatch):
    monkeypatch.setattr(pending, "WAIT_S", 0)
    await offer(say)
    assert await say("Yes.") == NOTHING_WAITS
    assert not (files / LIST).exists()


async def test_a_restart_drops_it(bridge, model, files):
    async with bridge.up(), bridge.link() as link:
        await offer(Talk(link, model))
    async with bridge.up(), bridge.link() as link:
        assert await Talk(link, model)("Yes.", id="yes") == NOTHING_WAITS
    assert not (files / LIST).exists()


async def test_a_yes_spares_what_the_owner_has_since_written(say, files):
    (files / LIST).write_text("- bread\n")
    await offer(say)
    (files / LIST).write_text("- jam\n- bread\n")
    await say("Yes.")
    assert (files / LIST).read_text() == "- jam\n- bread\n- tea\n"
