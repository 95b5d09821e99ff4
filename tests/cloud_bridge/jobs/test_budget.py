import pytest

from cloud_bridge.core.prompt import Prompt
from cloud_bridge.jobs.budget import BudgetedModel, CapReached
from cloud_bridge.models.base import ModelError
from cloud_bridge.models.replies import whole_reply
from cloud_bridge.settings import Cap, QuestionSettings
from tests.fakes.actor import Actor, in_turn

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
