import asyncio
from contextlib import suppress

import pytest

from cloud_bridge.core.prompt import Prompt
from cloud_bridge.jobs.budget import BudgetedModel, CapReached
from cloud_bridge.models.base import ModelError
from cloud_bridge.models.choice import choose_model
from cloud_bridge.models.replies import whole_reply
from cloud_bridge.settings import Cap, QuestionSettings, ServiceSettings
from tests.fakes.actor import Actor, in_turn
from tests.fakes.model_server import chat, endless, lost, refusal
from tests.fakes.owner import signed_in
from tests.fakes.talk import Talk
from tests.fakes.worker import ADD
from tests.support import until

PROMPT = Prompt("", [], "What?")


@pytest.mark.parametrize(
    "cap", [Cap(daily_calls=2), Cap(daily_dollars=0.002), QuestionSettings(daily_dollars=0.002)]
)
async def test_each_call_is_booked_to_its_job_and_none_is_made_past_the_cap(bridge, cap):
    actor, ledger = in_turn("Yes."), bridge.wearer.ledger("questions")
    model = BudgetedModel(actor, ledger, cap)
    assert [await whole_reply(model, PROMPT) for _ in range(2)] == ["Yes. "] * 2
    with pytest.raises(CapReached):
        await whole_reply(model, PROMPT)
    assert (len(actor.prompts), ledger.spent()) == (2, (2, 0.002, 0))
    assert bridge.wearer.ledger("agent").spent() == (0, 0, 0)


async def test_a_call_that_breaks_off_counts_at_an_unknown_price(bridge):
    def fail(prompt):
        raise ModelError("cut off")

    ledger = bridge.wearer.ledger("evolver")
    with pytest.raises(ModelError):
        await whole_reply(BudgetedModel(Actor(fail), ledger, Cap()), PROMPT)
    assert ledger.spent() == (1, 0, 1)


async def silence(request):
    await asyncio.sleep(60)


def hosted(server, name="gpt-4o", **settings):
    return choose_model(ServiceSettings(name=name, base_url=server.url, **settings))


# The model's name, its reply, and the least that the call must count. gpt-4o writes at $10.
UNREPORTED = {
    "unknown price": ("scripted", lambda: chat(["Yes."]), (900 * 3 + 12 * 15) / 1e6),
    "no usage": ("gpt-4o", lambda: chat(["Yes " * 100], usage=None, model="gpt-4o"), 0.001),
    "lost": ("gpt-4o", lambda: lost(["Yes " * 100]), 0.001),
    "timed out": ("gpt-4o", lambda: silence, 0.01),
    "endless text": ("gpt-4o", lambda: endless(lambda _: "Yes!" * 5000), 0.125),
    "endless spaces": ("gpt-4o", lambda: endless(lambda _: " "), 0.01),
    "endless, with a first count": (
        "gpt-4o",
        lambda: chat(["Yes!" * 5000] * 9, usage="every", model="gpt-4o"),
        0.125,
    ),
}


@pytest.mark.realtime
@pytest.mark.parametrize("kind", UNREPORTED)
async def test_a_call_whose_cost_is_not_reported_still_uses_up_the_cap(bridge, model, kind):
    name, reply, least = UNREPORTED[kind]
    model.script, ledger = lambda body: reply(), bridge.wearer.ledger("evolver")
    timeout_s = 1.5 if kind in ("timed out", "endless spaces") else 60
    capped = BudgetedModel(
        hosted(model, name, timeout_s=timeout_s), ledger, Cap(daily_dollars=least)
    )
    with suppress(ModelError):
        await whole_reply(capped, PROMPT)
    with pytest.raises(CapReached, match="is an estimate"):
        await whole_reply(capped, PROMPT)
    assert ledger.spent() == (1, 0, 1)
    assert ledger.counted() < 2 * least


async def test_a_call_that_the_server_refuses_costs_nothing(bridge, model):
    model.script, ledger = lambda body: refusal(401, "No."), bridge.wearer.ledger("index")
    with pytest.raises(ModelError):
        await whole_reply(BudgetedModel(hosted(model), ledger, Cap()), PROMPT)
    assert (ledger.spent(), ledger.counted()) == ((1, 0, 0), 0)


@pytest.mark.parametrize(("price", "dollars"), [(0, 0), (2, 912 * 2 / 1e6)])
async def test_the_owners_price_makes_the_cost_known(bridge, model, price, dollars):
    priced = hosted(model, "scripted", input_price=price, output_price=price)
    await whole_reply(BudgetedModel(priced, ledger := bridge.wearer.ledger("index"), Cap()), PROMPT)
    assert (ledger.spent(), ledger.counted()) == ((1, dollars, 0), dollars)
    with pytest.raises(ValueError, match="both input_price and output_price"):
        ServiceSettings(input_price=price)


async def test_calls_that_start_together_see_each_others_prompts(bridge, model):
    model.delay_s, ledger = 0.1, bridge.wearer.ledger("evolver")
    capped = BudgetedModel(hosted(model), ledger, Cap(daily_dollars=0.004))
    calls = [whole_reply(capped, Prompt("", [], "Why?" * 1000)) for _ in range(6)]  # $0.0025 each
    await asyncio.gather(*calls, return_exceptions=True)
    assert len(model.requests) == 2


@pytest.mark.parametrize(("job", "words"), [("questions", "What is this?"), ("agent", ADD)])
async def test_a_reply_that_loops_is_hung_up_on_and_uses_up_the_cap(bridge, model, job, words):
    looping, bridge.service["name"] = endless(lambda _: "a box, "), "gpt-4o"
    model.script = lambda body: looping
    bridge.wearer.ledger(job).set_own_cap(0.001)
    async with bridge.up(), bridge.link() as link:
        await (say := Talk(link, model))(words)
        await until(lambda: looping.closed)
        await say(words)
    assert ("all that I may today" in say.replies[-1].spoken, len(model.requests)) == (True, 1)


async def test_an_unknown_price_is_told_in_the_log_the_refusal_and_the_page(bridge, model, caplog):
    bridge.wearer.ledger("questions").set_own_cap(0.001)
    async with bridge.up(), bridge.link() as link, signed_in(bridge) as owner:
        started, say = caplog.text, Talk(link, model)
        for _ in range(2):
            await say("What is this?")
        page = (await owner.get("/spending")).text
    for told in (started, say.replies[-1].cause, page):
        assert "the price of scripted is not known" in told
    assert ("1 unpriced and estimated at $0.0029" in page, "reached" in page) == (True, True)
