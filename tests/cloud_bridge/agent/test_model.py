import json
import subprocess
import sys

import pytest

from cloud_bridge.agent.context import ToolContext
from cloud_bridge.agent.model import AgentModel
from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.core.prompt import Prompt
from cloud_bridge.models.choice import choose_model
from cloud_bridge.models.replies import whole_reply
from cloud_bridge.settings import ServiceSettings
from saccade.folder import Folder
from saccade.skills.bank import Bank
from tests.fakes.model_server import chat, refusal, responses
from tests.fakes.talk import Talk
from tests.fakes.worker import ADD, LIST, MILK, VAGUE, append, calling, doing, steps_in
from tests.support import skill


@pytest.mark.parametrize(
    ("limits", "calls", "spoken"),
    [
        ({"steps": 3}, 3, "more steps"),
        ({"request_dollars": 1e-6}, 1, "costing more"),
        ({"daily_calls": 2}, 2, "all that I may today"),
    ],
)
async def test_work_past_a_limit_leaves_nothing(bridge, model, files, limits, calls, spoken):
    bridge.agent, bridge.service["name"] = limits, "gpt-4o"
    model.script = lambda body: calling(append(LIST, "- more"), model="gpt-4o")
    async with bridge.up(), bridge.link() as link:
        await Talk(link, model)(ADD)
    failure = bridge.wearer.turns.latest(1)[0].failure
    assert spoken in failure.spoken
    assert failure.spoken.endswith("I have changed nothing.")
    assert (len(model.requests), (files / LIST).exists()) == (calls, False)


async def test_the_limit_on_a_requests_cost_holds_at_an_unknown_price(bridge, model, files):
    bridge.agent = {"request_dollars": 0.005}
    model.script = lambda body: calling(append(LIST, "- more"))
    async with bridge.up(), bridge.link() as link:
        await Talk(link, model)(ADD)
    assert "price of scripted is not known" in bridge.wearer.turns.latest(1)[0].failure.cause
    assert (len(model.requests), (files / LIST).exists()) == (2, False)


async def test_an_answer_that_is_finished_stands_whatever_it_cost(bridge, model, files):
    bridge.agent, bridge.service["name"] = {"request_dollars": 0.003}, "gpt-4o"
    model.script = MILK  # two calls, at $0.0024 each
    async with bridge.up(), bridge.link() as link:
        await Talk(link, model)(ADD)
    answer = bridge.wearer.turns.latest(1)[0].answer
    assert (answer.steps, answer.input_tokens, answer.dollars > 0.003) == (2, 1800, True)
    assert (files / LIST).exists()


async def test_a_question_and_a_request_are_each_charged_to_their_own_job(say, model, bridge):
    model.script = doing(("clock", {}), ("list_files", {}), says="It is open.", unasked=True)
    assert await say("Is this shop open?") == "It is open."
    model.script = MILK
    await say(ADD)
    assert [bridge.wearer.ledger(job).spent()[0] for job in ("questions", "agent")] == [4, 2]


async def test_a_zoom_between_tools_does_not_add_a_line_twice(say, model, bridge, files):
    close = skill("shopping-list", ADD, view={"focus": "none"})
    bridge.wearer.change_bank(lambda _: Bank([close]), "a test")
    zoom = json.dumps({"action": "zoom", "image": 1, "regions": [[0.1, 0.1, 0.4, 0.4]]})
    model.script = lambda body: chat([zoom]) if len(model.requests) == 2 else MILK(body)
    await say(ADD)
    assert [steps_in(body) for body in model.requests] == [0, 1, 0, 1]
    assert (files / LIST).read_text() == "- oat milk\n"


async def test_words_that_lead_to_a_tool_are_not_spoken(say, model):
    def script(body):
        return (
            chat(["It is open."]) if steps_in(body) else calling(("clock", {}), says="Let me see")
        )

    model.script = script
    assert await say(VAGUE) == "It is open."


@pytest.mark.parametrize(
    ("complaint", "offered"),
    [("llava:7b does not support tools", [True, False, False]), ("Bad.", [True, False] * 2)],
)
async def test_a_server_that_refuses_tools_still_answers_questions(say, model, complaint, offered):
    model.script = lambda body: refusal(400, complaint) if "tools" in body else chat(["A cat."])
    assert [await say(VAGUE) for _ in range(2)] == ["A cat."] * 2
    assert ["tools" in body for body in model.requests] == offered
    assert "# Tools" not in model.requests[-1]["messages"][0]["content"]


async def ask_the_time(name, tmp_path):
    context = ToolContext({"look"}, StagedWorkspace(Folder(tmp_path)), search=None)
    agent = AgentModel(choose_model(ServiceSettings(name=name)), context, 3, 1)
    return await whole_reply(agent, Prompt("Be brief.", [], "Is it late?"))


@pytest.mark.slow
async def test_gemini_gets_its_signed_call_back(model, monkeypatch, tmp_path):
    monkeypatch.setenv("GEMINI_API_KEY", "k")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", model.root)
    call = {"functionCall": {"name": "clock", "args": {}}, "thoughtSignature": "c2lnbmVk"}
    model.gemini_parts = [call]
    assert await ask_the_time("gemini-3.8-flash", tmp_path) == "It is a cat."
    _, called, result = model.requests[-1]["contents"]
    assert called["parts"][0]["thoughtSignature"] == "c2lnbmVk"
    assert result["parts"][0]["functionResponse"]["name"] == "clock"


@pytest.mark.slow
async def test_an_openai_model_that_always_reasons_has_tools(model, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "k")
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    replies = [{"call": ("clock", {})}, {"text": "It is late."}]
    model.responses_script = lambda body: responses(body["model"], **replies.pop(0))
    assert await ask_the_time("gpt-6-astra", tmp_path) == "It is late."
    assert model.requests[-1]["input"][-1]["type"] == "function_call_output"
    assert [body["store"] for body in model.requests] == [False, False]


@pytest.mark.slow
def test_the_library_is_loaded_only_for_a_model_with_tools_and_then_asks_for_no_updates():
    program = """
import sys, cloud_bridge.app, workbench.arena.backend
print("pydantic_ai" in sys.modules)
import cloud_bridge.agent.model, pydantic_ai
print(pydantic_ai.BANNER_ENABLED)
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"False"] * 2
