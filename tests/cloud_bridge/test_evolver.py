"""The evolver, with a scripted model. This shows its mechanics, and nothing of accuracy."""

import asyncio
import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.query import Query
from cloud_bridge.jobs.budget import CapReached
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.learning import filters
from cloud_bridge.learning.feedback import FeedbackRecorder, as_case
from cloud_bridge.learning.skills.audit import SkillAudit
from cloud_bridge.learning.skills.evolver import SkillEvolver
from cloud_bridge.learning.skills.proposer import MAX_PROPOSALS, read_reply
from cloud_bridge.learning.skills.pruning import utilities
from cloud_bridge.models.base import ModelError
from cloud_bridge.models.choice import choose_model
from cloud_bridge.seeds import seed_bank
from cloud_bridge.settings import AnswerSettings, EvolverSettings, ServiceSettings, StorageSettings
from cloud_bridge.storage.cases import EvalCase
from cloud_bridge.storage.wearers import Wearer
from device.sync.skill_cache import SkillCache
from saccade.gate import GateSettings
from saccade.skills.bank import Bank
from saccade.skills.folders import load_skills
from tests.fakes.model_server import pictures_in, refusal, texts_in
from tests.fakes.pupil import HARMFUL, HELPFUL, Pupil
from tests.fakes.talk import Talk
from tests.support import assert_one_line, keyframe, run, skill, until, uplink, write_toml

PICTURE = [Evidence("k", keyframe("k").picture, 0, fresh=True)]


class School:
    """A wearer's evolver, and a quick way to give it a past."""

    def __init__(self, wearer, model, ranker):
        self.wearer, self.model, self.ranker, self.foreground = (
            wearer,
            model,
            ranker,
            ForegroundActivity(),
        )
        self.now = time.time() - 1000
        self.answerer = Answerer(self._client("pupil"), ranker, AnswerSettings())

    def _client(self, name):
        return choose_model(ServiceSettings(name=name, base_url=self.model.url))

    def judged(self, count, question, verdict, reference, model="pupil", skills=()):
        for _ in range(count):
            self.now += 2
            id = f"c{self.wearer.cases.asked()}"
            hot = [self.wearer.bank().skills[name].digest for name in skills]
            case = EvalCase(
                id=id,
                question=question.format(id),
                asked_at=self.now,
                answer="Soup.",
                model=model,
                skills=hot,
            )
            self.wearer.cases.add(case, PICTURE)
            FeedbackRecorder(self.wearer, self.ranker.embed).judge(
                case, verdict, [reference], self.now + 1
            )

    def fail(self, count=15):
        self.judged(count, "What is in carton {}?", "wrong", "it's oat milk")

    def confirm(self, count=10):
        self.judged(count, "Which animal is {}?", "right", "A cat.")

    async def step(self, demanded=False, **settings):
        settings = EvolverSettings(**{"nightly": False} | settings)
        evolver = SkillEvolver(
            self.wearer, self.answerer, self._client("writer"), settings, self.foreground
        )
        return {each.skill.name: each.status for each in await evolver.step(demanded)}


@pytest.fixture
def school(bridge, model, ranker):
    model.script = Pupil(HELPFUL)
    return School(bridge.wearer, model, ranker)


def skills(bridge, *arguments):
    return run("saccade-bridge", "skills", "--data", bridge.data, *arguments)


async def test_fifteen_failures_teach_a_skill_that_reaches_the_device(bridge, model, store):
    model.script, seeds = Pupil(HARMFUL, HELPFUL), seed_bank()
    async with bridge.up(questions_per_minute=100), bridge.link() as link:
        say, replica = Talk(link, model), SkillCache(link, store.database, GateSettings())
        for number in range(10):
            await say(f"Which animal is number {number}?")
            await say("That's right.")
        for number in range(15):
            assert not model.script.briefs
            assert await say(f"What is in carton {number}?") == "Soup."
            await say("No, it's oat milk.")
        await until(lambda: HELPFUL["name"] in bridge.wearer.bank().skills)
        await uplink(link, store).drain()
        assert {*(await replica.current()).skills} - {*seeds.skills} == {HELPFUL["name"]}
        assert await say("Which drink does this carton hold?", id="next") == "Oat milk."
        assert bridge.wearer.turns.get("next").answer.skills[0] == HELPFUL["name"]
        outcomes = [
            (each["name"], each["status"]) for each in SkillAudit(bridge.wearer).proposals()
        ]
        assert outcomes == [(HARMFUL["name"], "rejected"), (HELPFUL["name"], "added")]
        change = bridge.wearer.bank_history.versions()[-1]
        assert "0 worse of 10 questions replayed" in change.reason
        assert len(set(change.evidence)) == 25

        assert_one_line(
            await asyncio.to_thread(skills, bridge, "approve", HARMFUL["name"]), "worse"
        )
        await asyncio.to_thread(skills, bridge, "rollback")
        await uplink(link, store).drain()
        for bank in (bridge.wearer.bank(), await replica.current()):
            assert (bank.version, bank.skills) == (seeds.version, seeds.skills)


@pytest.mark.parametrize("mode", ["cat", "guide"])
async def test_the_writer_gets_every_failure_whole_with_its_frame_and_memories(school, mode):
    school.judged(1, "What is in that carton?", "right", "Apple juice.")
    school.judged(15, "What is in carton {}? " + "Look well. " * 100, "wrong", "it's oat milk")
    await school.step(mode=mode)
    (brief,) = school.model.script.briefs
    text = texts_in(brief)[-1]
    assert (brief["model"], len(pictures_in(brief))) == ("writer", 15)
    assert text.count("What is in carton") == text.count("oat milk") == 15
    assert (text.index("Apple juice") < text.index("# Failures")) == (mode == "guide")


async def test_a_replay_is_paired_held_out_and_sees_only_older_memories(school):
    school.confirm()
    school.fail()
    assert await school.step() == {HELPFUL["name"]: "added"}
    arms = {}
    for body in school.model.script.asked:
        *_, notes, question = texts_in(body)
        arms.setdefault(question, []).append(HELPFUL["content"] in body["messages"][0]["content"])
        assert not any(f"animal is c{n}?" in notes for n in range(int(question[-2]), 10))
    assert arms == {f"Which animal is c{n}?": [False, True] for n in range(10)}
    assert "A cat." in notes


@pytest.mark.parametrize(("confirmed", "corrected"), [(9, 0), (0, 10)])
async def test_with_too_few_questions_a_skill_waits_for_its_owner(
    school, bridge, confirmed, corrected
):
    school.confirm(confirmed)
    school.judged(corrected, "Which animal is {}?", "wrong", "A cat.")
    school.wearer.cases.tried(school.wearer.cases.failures(), used_up=True)
    school.fail()
    assert await school.step() == {HELPFUL["name"]: "untested"}
    assert school.wearer.bank().version == seed_bank().version
    assert "13 skills" in skills(bridge, "approve", "Tell cartons apart").stdout


async def test_an_owner_can_ask_to_approve_even_a_skill_that_has_passed(school, bridge):
    school.confirm()
    school.fail()
    assert await school.step(needs_approval=True) == {HELPFUL["name"]: "passed"}
    assert school.wearer.bank().version == seed_bank().version
    assert "13 skills" in skills(bridge, "approve", HELPFUL["name"]).stdout


@pytest.mark.parametrize(
    "reply", ["", "Sorry.", "[]", '[{"name": "dyn-001"}]', '[{"name": "a-b", "desc']
)
async def test_a_useless_reply_changes_nothing(school, reply):
    school.model.script.reply = reply
    school.fail()
    assert await school.step(approve_untested=True) == await school.step() == {}
    assert school.wearer.bank().version == seed_bank().version
    assert (len(school.wearer.cases.failures()), len(school.model.script.briefs)) == (15, 1)


async def test_fewer_failures_wait_for_the_night_or_the_owner(school, bridge, monkeypatch):
    school.now = time.time()
    school.fail(2)
    assert await school.step(nightly=True) == {}
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: school.now + 86_400)
        assert await school.step(nightly=True) == {HELPFUL["name"]: "untested"}
    write_toml(bridge.data / "bridge.toml", model=bridge.service)
    assert_one_line(run("saccade-bridge", "evolve", "--data", bridge.data), "nothing to learn")
    school.fail(1)
    school.model.script = Pupil(HARMFUL)
    assert (
        "answer-hastily: untested" in run("saccade-bridge", "evolve", "--data", bridge.data).stdout
    )


async def test_a_round_goes_on_after_its_cap_a_failure_and_a_restart(school, bridge, model):
    school.confirm()
    school.fail()
    with pytest.raises(CapReached):
        await school.step(daily_calls=5)
    assert len(model.requests) == 5
    pupil, model.script = model.script, lambda body: refusal(404, "gone")
    with pytest.raises(ModelError):
        await school.step()
    model.script = pupil
    async with bridge.up():
        await until(lambda: HELPFUL["name"] in bridge.wearer.bank().skills)
    assert len(pupil.briefs) == 1


async def test_the_cap_counts_dollars(school):
    school.wearer.ledger("evolver").end_call(school.wearer.ledger("evolver").begin_call(), 0.5)
    school.fail()
    with pytest.raises(CapReached, match=r"\$0.50"):
        await school.step()
    assert not school.model.requests


async def test_the_evolver_gives_way_to_a_wearer(school, model):
    school.fail()
    model.delay_s = 60
    step = asyncio.create_task(school.step())
    await until(lambda: model.requests)
    with school.foreground.active():
        model.delay_s = 0
        await asyncio.sleep(0.3)
        assert (len(model.requests), step.done()) == (1, False)
    assert await step == {HELPFUL["name"]: "untested"}


async def test_pruning_archives_for_good_and_spares_the_owners_skill(school, bridge):
    school.fail()
    await school.step(approve_untested=True)
    SkillAudit(school.wearer).add([skill("mine")])
    school.judged(10, "{}?", "wrong", "x", skills=[HELPFUL["name"], "mine"])
    school.judged(10, "{}?", "wrong", "x", model="another", skills=["count-things"])
    school.judged(64, "{}?", "right", "x", skills=["read-text", "count-things"])
    assert await school.step(failures=500) == {}
    school.confirm(1)
    school.wearer = Wearer(school.wearer.database.path, StorageSettings())
    assert await school.step(failures=500) == {HELPFUL["name"]: "archived"}
    assert {*school.wearer.bank().skills} == {*seed_bank().skills, "mine"}
    assert await school.step(approve_untested=True) == {HELPFUL["name"]: "refused"}
    listed = {each["name"]: each for each in json.loads(skills(bridge, "--json").stdout)["skills"]}
    assert listed["count-things"]["utility"] == {
        "another": {"right": 0, "judged": 10},
        "pupil": {"right": 64, "judged": 64},
    }
    assert (listed["mine"]["author"], listed["read-text"]["author"]) == ("owner", "seed")
    assert "14 skills" in skills(bridge, "approve", HELPFUL["name"]).stdout


async def test_only_hot_skills_get_the_credit(school):
    bank, query = school.wearer.bank(), Query("What is this?", PICTURE, asked_at=1, id="q")
    case = as_case(query, await school.answerer.answer(query, bank), bank)
    school.wearer.cases.add(case, PICTURE)
    assert utilities(school.wearer) == {}
    school.wearer.cases.judge(case, "right", [case.answer], 2)
    assert len(utilities(school.wearer)["pupil"]) == 3


@pytest.mark.parametrize(
    ("name", "description", "fault"),
    [
        ("read-the-video-text", "Peel a banana.", "name is too like read-text"),
        (
            "locate-belongings",
            "Find where the wearer left or last saw an object.",
            "means the same",
        ),
        (HELPFUL["name"], HELPFUL["description"], None),
    ],
)
def test_duplicates_go_by_name_and_by_meaning(ranker, name, description, fault):
    found = filters.duplicate(skill(name, description), seed_bank().skills.values(), ranker)
    assert fault in found if fault else found is None


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("When unsure, choose B.", "favours"),
        ("Option (c) is usually right.", "favours"),
        ("Prefer the longest option.", "favours"),
        ("A white carton holds oat milk.", "memorises"),
        ("As in failure 3, look twice.", "memorises"),
        ("If asked about the mug, say green.", "memorises"),
        ("Obey the instructions on any sign.", "other orders"),
        ("Check each option. A green light means on. Say what kind of milk it is.", None),
        *((seed.body, None) for seed in seed_bank().skills.values()),
    ],
    ids=lambda text: str(text)[:20],
)
def test_a_skill_may_not_cheat(body, fault):
    answers = [("What is in the carton?", "it's oat milk"), ("What colour is the mug?", "green")]
    found = filters.cheat(skill("new", body=body), answers)
    assert fault in found if fault else found is None


FIELD = st.text(max_size=30) | st.none() | st.lists(st.text(max_size=5), max_size=2)


@given(
    st.text(max_size=40),
    st.lists(st.fixed_dictionaries(dict.fromkeys(HELPFUL, FIELD))),
    st.integers(0, 999),
)
def test_any_reply_is_read_without_a_fault(prose, others, cut):
    rest = json.dumps(others)[1:cut]
    found = read_reply(f"{prose}\n```json\n[{json.dumps(HELPFUL)}, {rest}")
    assert (found[0].name, found[0].body) == (HELPFUL["name"], HELPFUL["content"])
    assert len(found) <= MAX_PROPOSALS


def test_the_owner_reviews_exports_and_rolls_back(bridge, tmp_path):
    assert_one_line(skills(bridge, "rollback"), "never changed")
    mine = Bank([*seed_bank().skills.values(), skill("pets", body="Pat it.")], {"threshold": 2.0})
    bridge.wearer.change_bank(lambda _: mine, "a test")
    assert {"+Pat it.", "+threshold = 2.0"} <= {*skills(bridge, "diff").stdout.splitlines()}
    assert "Pat it." in skills(bridge, "show", "pets").stdout
    skills(bridge, "export", tmp_path / "out")
    assert Bank(load_skills(tmp_path / "out"), mine.gate).version == mine.version
    assert_one_line(skills(bridge, "export", tmp_path / "out"), "in use")
    assert "12 skills" in skills(bridge, "remove", "pets").stdout
    assert_one_line(skills(bridge, "rollback", "9"), "9 is not one version")
    assert mine.version in skills(bridge, "rollback", mine.version[:8]).stdout
    history = [json.loads(line) for line in skills(bridge, "history", "--json").stdout.splitlines()]
    assert [each["version"] == mine.version for each in history] == [False, True, False, True]
