"""Evolving a skill's views from a wearer's judged questions."""

import json
from unittest import mock

import cv2
import numpy as np
import pytest

from cloud_bridge.core.evidence import Evidence
from cloud_bridge.jobs.budget import CapReached
from cloud_bridge.learning.views.occasions import occasions_of
from cloud_bridge.learning.views.rules import EvolutionRules
from cloud_bridge.learning.views.wearer import evolve_views
from cloud_bridge.privacy.erasure import erase_memory
from cloud_bridge.settings import EvolverSettings
from cloud_bridge.storage.cases import EvalCase
from cloud_bridge.storage.memories import Memory
from saccade import pictures
from saccade.errors import SaccadeError
from saccade.skills.bank import Bank
from tests.fakes.close_reader import reads_only_a_close_up
from tests.fakes.model_server import chat, pictures_in
from tests.support import held_label, scene, skill


def judge(wearer, number, at=None, like=None):
    picture = cv2.resize(cv2.GaussianBlur(scene(like or number), (0, 0), 1), (2304, 1296))
    picture[500:760, 1500:1800] = held_label()[500:760, 1500:1800]
    id, at = f"q{number}", at or 3600 * number
    case = EvalCase(id=id, question="What dose?", asked_at=at, answer="A room.", model="m")
    wearer.cases.add(case, [Evidence(id, pictures.photo(picture), 0, fresh=True)])
    wearer.cases.judge(case, "wrong", ["two tablets"], case.asked_at)
    wearer.originals.add(id, pictures.encode(picture, "jpeg", 88))


def test_questions_that_are_linked_by_time_or_picture_are_one_source(bridge):
    for number, at, like in ((1, 1, 1), (2, 9000, 2), (3, 9060, 1), (4, 9120, 4), (5, 20_000, 5)):
        judge(bridge.wearer, number, at, like)
    occasions = occasions_of(bridge.wearer, bridge.wearer.cases.judged())
    assert [[case.id for case in each] for each in occasions] == [["q1", "q2", "q3", "q4"], ["q5"]]


@pytest.mark.models
async def test_a_result_that_displaces_a_better_interface_stays_out_of_the_bank(bridge, model):
    def script(body):
        if "Propose one change" in json.dumps(body["messages"][0]):
            return chat([json.dumps({"expr": "lum"})])
        first = pictures_in(body)[:1] if "image_url" in json.dumps(body) else []
        grey = first and np.ptp(first[0], axis=2).mean() < 3 and first[0].shape[1] > 600
        return chat(["Two."]) if grey else reads_only_a_close_up(body)

    def grade(case, reply, references):
        return {"Two tablets.": 1, "Two.": 0.5}.get(reply, 0)

    read = skill(
        "read", view={"focus": "text", "min_relevance": -1}, layout={"keep_overview": False}
    )
    before = bridge.wearer.set_bank(Bank([skill("dose", "What dose?"), read]), "test")
    for number in range(10):
        judge(bridge.wearer, number)
    model.script = script
    with mock.patch("cloud_bridge.learning.examples.score", grade):
        said = await evolve_views(
            bridge.wearer, "dose", EvolutionRules(rounds=1), bridge.settings()
        )
    assert "against the start: +0.500" in said
    assert "on the test questions: -0.500" in said
    assert bridge.wearer.bank().version == before.version


@pytest.mark.models
async def test_a_wearers_skill_evolves_within_the_cap_and_enters_the_bank(bridge, model):
    wearer, model.script = bridge.wearer, reads_only_a_close_up
    before = wearer.set_bank(Bank([skill("read")]), "test")

    def evolve(**cap):
        settings = bridge.settings().model_copy(update={"evolver": EvolverSettings(**cap)})
        return evolve_views(wearer, "read", EvolutionRules(rounds=1), settings)

    for number in range(9):
        judge(wearer, number)
    with pytest.raises(SaccadeError, match="from 10 occasions, and has 9"):
        await evolve()
    judge(wearer, 9)
    with pytest.raises(CapReached):
        await evolve(daily_calls=6)
    assert wearer.bank().version == before.version
    assert "result: 1.000 on 2 test questions" in await evolve()
    assert "focus: text" in wearer.bank().skills["read"].files["VIEW.yaml"]

    left = {each.name for each in (wearer.evolution / "read").iterdir()}
    assert left == {"report.html", "history.json", "strategy_book.json", "snapshots"}
    erase_memory(wearer, Memory("q4", "corrected", "What dose?", "two tablets", 0))
    assert not (wearer.evolution / "read/report.html").exists()
