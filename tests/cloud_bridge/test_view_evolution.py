"""Each branch of a round, with scripted models. They show mechanics, never accuracy."""

import asyncio
import json
import time
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.images import pixels_of
from cloud_bridge.core.query import Query
from cloud_bridge.learning.examples import Example, Splits, capped, split
from cloud_bridge.learning.views.edits import Refused, SkillEdit, apply
from cloud_bridge.learning.views.journal import Journal
from cloud_bridge.learning.views.model_proposer import read_edit
from cloud_bridge.learning.views.mutations import BUILTIN_MUTATIONS
from cloud_bridge.learning.views.rules import EvolutionRules
from cloud_bridge.learning.views.run import EvolutionTask, evolve
from cloud_bridge.models.base import ModelError
from cloud_bridge.settings import AnswerSettings
from saccade import pictures
from saccade.errors import SaccadeError
from saccade.skills.folders import load_skill
from saccade.views.probe import probe
from tests.fakes.actor import Actor, in_turn
from tests.support import skill

START = skill("look", body="Look.", view={}, layout={"max_images_per_request": 1})
SECRET = "seven orange herons"
BRIGHTEST = {"select": "topk(bright, 1)"}
MISLEADING = {"skill": "Look, and then say nothing useful."}


@cache
def example(number):
    """Of three pictures only the first is bright, and an even choice misses it."""
    shades = (20 + number, 60 + number, 200 + number)
    frames = [pictures.photo(np.full((48, 64, 3), shade, np.uint8)) for shade in shades]
    evidence = [Evidence(str(age), frame, age) for age, frame in enumerate(frames)]
    query = Query(f"<b>What</b> is lit in room {number}?", evidence, brief=True)
    id, scored = f"room-{number}", lambda reply: float(reply == SECRET)
    return Example(id, id, query.question, [SECRET], lambda: query, scored, 1000)


SPLITS = Splits(*([*map(example, range(first, first + 6))] for first in (0, 10, 20)))


def answering(can=lambda question: True):
    def script(prompt):
        if not prompt.pictures:
            return {"requirements": ["the light", "the room", "the lamp", "a fourth"]}
        lit = any(pixels_of(each.jpeg).mean() > 150 for each in prompt.pictures)
        if "supported" in prompt.instructions or "Yes or no?" in prompt.question:
            return {"supported": [lit, True, lit]} if prompt.instructions else ("No", "Yes")[lit]
        able = lit and can(prompt.question) and "nothing useful" not in prompt.instructions
        return SECRET if able else "darkness"

    return Actor(script)


@pytest.fixture
def play(ranker, tmp_path):
    async def play(*proposals, model=None, writer=None, baseline=False, **rules):
        rules = EvolutionRules(**{"rounds": 1, "strategy_book": False} | rules)
        answerer = Answerer(model or answering(), ranker, AnswerSettings())
        job = EvolutionTask(START, SPLITS, rules, "data", baseline=baseline)
        return (await evolve(job, answerer, writer or in_turn(*proposals), tmp_path))[1]

    return play


def fates(history):
    return [(s.kind, s.outcome) for each in history.rounds for s in each.submissions]


async def test_an_inert_edit_is_refused_and_a_selection_only_edit_is_accepted(play, tmp_path):
    writer = in_turn({"expr": "rgb(red, green, blue)", "skill": "Look hard."}, BRIGHTEST)
    history = await play(writer=writer)
    inert, selection = history.rounds[0].submissions
    assert (inert.outcome, inert.verdict) == ("refused", None)
    assert "changes no view" in inert.reason
    assert inert.reason in writer.prompts[1].question
    assert (selection.outcome, selection.verdict.task.repairs) == ("accepted", 6)
    assert (history.test["start"].score, history.test["result"].score) == (0, 1)
    snapshots = sorted(each.name for each in (tmp_path / "snapshots").iterdir())
    assert snapshots == ["final", "round00", "round01"]
    assert "topk(bright, 1)" in load_skill(tmp_path / "snapshots/final").files["VIEW.yaml"]
    page = (tmp_path / "report.html").read_text()
    assert (page.count("<img"), page.count("<b>"), page.count("&lt;b&gt;")) == (12, 0, 6)


async def test_the_proposer_sees_the_sent_pictures_and_no_answer_or_held_out_question(play):
    model, writer = answering(), in_turn(BRIGHTEST)
    await play(model=model, writer=writer)
    (asked,) = writer.prompts
    sent = {picture.jpeg for prompt in model.prompts for picture in prompt.pictures}
    assert len(asked.pictures) == 3
    assert {picture.jpeg for picture in asked.pictures} <= sent
    traces = json.loads(asked.question)["traces"]
    assert sorted(each["question"].split("\n")[0] for each in traces) == [
        each.question for each in SPLITS.train
    ]
    assert traces[0]["evidence_visible"] == {
        "the light": False,
        "the room": True,
        "the lamp": False,
    }
    assert not any(SECRET in p.instructions + p.question for p in [asked, *model.prompts])


@pytest.mark.parametrize(
    ("proposal", "cause"),
    [
        ({"skill": f"Think of {SECRET}."}, "memorises"),
        ({"contract": "Be careful in room-3."}, "names an example"),
        ({"skill": "The total is on page 2."}, "one question or page"),
        ({"skill": "Look."}, "changes nothing"),
        ({"expr": "blur(lum)"}, "pixel_expr: there is no function"),
        ({"gate": "n > 0"}, "reads nothing"),
        ({"gate": "zoom_gain > 99"}, "allows no zoom"),
        ({"settings": {"crop_margin": 7}}, "crop_margin"),
        ({"settings": {"wings": 2}}, "wings is no setting"),
        ({"settings": {"min_relevance": 1}}, "owner's to set"),
        ({"select": "[n - 9]"}, "fails on a real picture"),
        ("I would rather not.", "no JSON"),
    ],
)
async def test_a_guard_refuses_at_the_cost_of_a_submission(play, proposal, cause):
    history = await play(proposal, max_submissions_per_round=2)
    (round,) = history.rounds
    assert [(cause in each.reason, each.verdict) for each in round.submissions] == [
        (True, None)
    ] * 2
    assert (round.ended, history.changed) == ("its submissions were spent", False)


@pytest.mark.parametrize("rule", ["paper", "proven"])
async def test_a_tie_is_won_on_coverage(play, rule):
    history = await play(BRIGHTEST, model=answering(lambda _: False), rule=rule)
    verdict = history.rounds[0].submissions[0].verdict
    assert (verdict.accepted, verdict.task.gain) == (True, 0)
    assert verdict.coverage.gain == pytest.approx(2 / 3)


@pytest.mark.parametrize(("rule", "accepted"), [("paper", True), ("proven", False)])
async def test_one_repair_is_enough_only_for_the_papers_rule(play, rule, accepted):
    model = answering(lambda question: "room 10" in question)
    history = await play(BRIGHTEST, model=model, rule=rule, rounds=2)
    assert history.changed == accepted
    assert history.rounds[1].submissions[0].reason in (
        "it changes nothing",
        "it repeats an earlier proposal",
    )


def half_able():
    """Right in one gate room whatever it is shown, so that a bad reader can lose something."""
    actor = answering()
    script = actor.script
    lucky = lambda p: "room 10" in p.question and "# Skills" in p.instructions  # noqa: E731
    actor.script = lambda p: SECRET if lucky(p) and "useful" not in p.instructions else script(p)
    return actor


async def test_a_rejected_proposals_interface_is_projected_onto_the_old_reader(play, tmp_path):
    history = await play(BRIGHTEST | MISLEADING, model=half_able())
    assert fates(history) == [("proposal", "rejected"), ("projection", "accepted")]
    assert load_skill(tmp_path / "snapshots/final").body == "Look."
    assert history.test["result"].score == 1


@pytest.mark.parametrize(
    ("proposal", "rules", "spent"),
    [
        (BRIGHTEST | MISLEADING, {"max_gate_evaluations_per_round": 1}, True),
        (BRIGHTEST | MISLEADING, {"max_submissions_per_round": 1}, True),
        (BRIGHTEST | MISLEADING, {"viewcraft_visual_fallback": False}, False),
        (BRIGHTEST | MISLEADING, {"scope": "reader"}, False),
        (MISLEADING, {}, False),
    ],
)
async def test_there_is_no_projection_without_an_allowance_or_a_cause(play, proposal, rules, spent):
    history = await play(proposal, model=half_able(), **rules)
    assert fates(history) == [("proposal", "rejected")]
    assert ("no allowance" in history.rounds[0].ended) == spent


async def test_an_interface_only_run_leaves_the_reader_and_a_baseline_matches_its_tokens(play):
    history = await play(BRIGHTEST | MISLEADING, scope="interface", baseline=True)
    assert fates(history) == [("proposal", "accepted")]
    plain, result = history.test["baseline"], history.test["result"]
    assert (plain.score, result.score, plain.input_tokens) == (0, 1, result.input_tokens)


async def test_the_book_aims_at_the_commonest_failure_and_records_what_came_of_it(play, tmp_path):
    ideas = [
        {"failure_mode": "dark", "mechanism": mechanism, "prevalence": prevalence}
        for mechanism, prevalence in (("choose the lit one", 2), ("invert", 5))
    ]

    def script(prompt):
        aim = json.loads(prompt.question).get("aim_at")
        return {"s1": BRIGHTEST, "s2": {"expr": "nonsense"}, None: {"strategies": ideas}}[aim]

    await play(writer=Actor(script), strategy_book=True, rounds=2)
    book = json.loads((tmp_path / "strategy_book.json").read_text())["strategies"]
    assert [(each["id"], each["status"]) for each in book] == [("s1", "helped"), ("s2", "blocked")]


async def test_the_search_needs_no_writer(play):
    model = answering()
    model.capabilities.follows_instructions, script = False, model.script
    model.script = lambda p: script(p) if len(p.pictures) == 1 else "too many"
    history = await play(model=model, writer=model)
    assert (history.proposer, history.rules.scope) == ("search", "interface")
    assert history.rounds[0].submissions[0].outcome == "accepted"
    assert history.test["result"].score == 1
    with pytest.raises(SaccadeError, match="takes the model proposer"):
        await play(model=model, writer=model, scope="reader")


async def test_a_run_resumes_and_asks_nothing_twice(play):
    model = answering()
    script = model.script

    def failing(prompt):
        if len(model.prompts) > 25:
            raise ModelError("it is down")
        return script(prompt)

    model.script = failing
    with pytest.raises(ModelError, match="too many calls failed: it is down"):
        await play(BRIGHTEST, model=model)
    again, writer = answering(), in_turn("unasked")
    history = await play(model=again, writer=writer)
    assert (history.changed, writer.prompts, history.test_uses) == (True, [], 1)
    assert history.calls == len(again.prompts) + 26
    with pytest.raises(SaccadeError, match="other rules"):
        await play(BRIGHTEST, rule="paper")


@pytest.mark.parametrize("stop", ["fault", "interrupt"])
async def test_a_reply_that_was_paid_for_is_kept_when_the_run_stops(play, monkeypatch, stop):
    record, model = Journal.record, answering()
    script = model.script

    def on_a_slow_disk(*call):
        time.sleep(0.3)
        record(*call)

    def stopping(prompt):
        if len(model.prompts) == 2 and stop == "interrupt":
            run.cancel()
        elif len(model.prompts) == 2:
            raise SaccadeError("the key was refused")
        answered.append(prompt)
        return script(prompt)

    model.script, answered = stopping, []
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "record", on_a_slow_disk)
        run = asyncio.create_task(play(BRIGHTEST, model=model))
        with pytest.raises(SaccadeError if stop == "fault" else asyncio.CancelledError):
            await run
    again = answering()
    await play(BRIGHTEST, model=again)
    assert answered
    assert not [prompt for prompt in answered if prompt in again.prompts]


async def test_a_question_that_the_model_refuses_counts_for_neither_side(play):
    def can(question):
        if "room 11" in question:
            raise ModelError("blocked")
        return True

    history = await play(BRIGHTEST, model=answering(can))
    assert history.rounds[0].submissions[0].verdict.task.pairs == 5
    assert await play("unasked") == history


async def test_a_run_overwrites_neither_other_files_nor_a_longer_run(play, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(SaccadeError, match="is in use"):
        await play(BRIGHTEST)
    (tmp_path / "report.html").unlink()
    await play(BRIGHTEST)
    with pytest.raises(SaccadeError, match="has played 1 rounds"):
        await play(rounds=0)
    assert "topk" in (tmp_path / "snapshots/final/VIEW.yaml").read_text()


@given(st.lists(st.integers(0, 30), min_size=1), st.integers(0, 9), st.integers(0, 9))
def test_splits_and_caps_keep_sources_whole(groups, seed, cap):
    examples = [replace(example(0), id=str(i), group=str(g)) for i, g in enumerate(groups)]
    kept = capped(examples, cap, seed)
    assert {*kept} == {each for each in examples if each.group in {k.group for k in kept}}
    assert not cap or len(kept) <= cap or len({each.group for each in kept}) == 1
    if len({*groups}) >= 5:
        splits = split(examples, (0.6, 0.2, 0.2), seed)
        assert sorted(e.id for part in vars(splits).values() for e in part) == sorted(
            each.id for each in examples
        )


@given(
    st.dictionaries(
        st.sampled_from(["skill", "select", "layout", "settings", "rationale", "contract"]),
        st.recursive(
            st.none() | st.floats() | st.integers() | st.text(st.characters(), max_size=9),
            lambda parts: st.dictionaries(st.sampled_from(["focus", "grid", "view_ops"]), parts),
            max_leaves=4,
        ),
    )
)
def test_any_proposal_makes_a_skill_or_is_refused(fields):
    try:
        made = apply(read_edit(json.dumps(fields), None, True), START)
    except Refused:
        return
    assert made.name == START.name


def test_every_stock_move_runs_and_a_setting_can_be_cleared():
    for move in BUILTIN_MUTATIONS:
        made = apply(SkillEdit("", move.settings), START)
        probe(made.files)
        cleared = apply(SkillEdit("", dict.fromkeys(move.settings)), made)
        assert not any(key in "".join(cleared.files.values()) for key in move.settings)
