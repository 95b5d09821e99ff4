"""Evolving views from a task's files, and from a wearer's questions."""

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
from tests.fakes.model_server import chat, pictures_in
from tests.support import assert_one_line, held_label, run, scene, skill
from workbench.evolve.scoring import TaskScorer
from workbench.evolve.task import load_task, read_task

CROP = {"rationale": "crop", "settings": {"focus": "text", "keep_overview": False}}


def reads_only_a_close_up(body):
    told = json.dumps(body["messages"][0])
    if "Propose one change" in told:
        return chat([json.dumps(CROP)])
    close = "image_url" in json.dumps(body) and pictures_in(body)[-1].shape[1] < 600
    return chat(["Two tablets." if close else "A room."])


def write_task(folder, count=5, picture=lambda n: scene(n, (64, 48)), task="", **every):
    rows = []
    for n in range(count):
        cv2.imwrite(str(folder / f"{n}.jpg"), picture(n))
        row = {"id": n, "question": "What dose?", "images": [f"{n}.jpg"], "answer": "two tablets"}
        rows.append(row | {"group_key": f"g{n}"} | {k: v(n) for k, v in every.items()})
    (folder / "data.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    (folder / "task.yaml").write_text(f"data: data.jsonl\n{task}")
    return folder / "task.yaml"


def test_a_task_with_its_own_scorer_evolves_a_skill_for_the_bank(tmp_path, model):
    (tmp_path / "start").mkdir()
    (tmp_path / "start/SKILL.md").write_text("Read carefully.")
    (tmp_path / "mine.py").write_text(
        "def score(prediction, answer, item):\n"
        "    return float(answer in prediction.lower() and item.question == 'What dose?')"
    )
    task = "initial_skill: start\nscorer: mine.py:score\nevolution: {rounds: 1, rule: Paper}"
    write_task(tmp_path, 5, lambda n: held_label(at=(300 * n, 500)), task)
    model.script = reads_only_a_close_up
    command = ("evolve", "task.yaml", "--model", "scripted", "--base-url", model.url, "--json")
    result = run("saccade", *command, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    arms, calls = json.loads(result.stdout)["test"], len(model.requests)
    assert (arms["start"]["score"], arms["result"]["score"]) == (0, 1)
    assert arms["result"]["view_share"] < 1 / 3
    assert run("saccade", *command, cwd=tmp_path).stdout == result.stdout
    assert len(model.requests) == calls

    assert run("saccade-bridge", "pair", "ada").returncode == 0
    hint = result.stderr.splitlines()[-1].split(": ")[1]
    assert "13 skills" in run(*hint.split(), cwd=tmp_path).stdout
    assert_one_line(run("saccade-bridge", "evolve", "--views", "start"), "share_originals")
    assert_one_line(run("saccade-bridge", "evolve", "--rounds", "2"), "goes with --views")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"count": 3}, "gate split is empty"),
        ({"picture": lambda n: scene(0)}, "0 and 1 share a picture"),
        ({"split": lambda n: "train" if n else None}, "split of 0 must be"),
        ({"split": lambda n: ("Train", "gate", "test")[n % 3], "group_key": lambda n: "g"}, "both"),
        ({"answer": lambda n: None}, "0 has no answer"),
        ({"images": lambda n: ["lost.jpg"]}, "lost.jpg: no such file"),
        ({"task": "split_ratios: [0.5, 0.2, 0.2]"}, "split_ratios: they must add up to 1"),
        ({"task": "evolution: {round: 2}"}, "evolution.round: unknown key"),
        ({"task": "scorer: bleu"}, "bleu is no scorer"),
        ({"task": "scorer: mine.py:none"}, "cannot be loaded"),
        ({"task": "scorer: mine.py:score"}, "no number from 0 to 1"),
    ],
)
def test_a_bad_task_is_refused_with_its_cause(tmp_path, arguments, cause):
    (tmp_path / "mine.py").write_text("def score(*_): return float('nan')")

    def start():
        task = read_task(write_task(tmp_path, **arguments))
        load_task(task, TaskScorer(task.scorer, tmp_path)).splits.train[0].score("a")

    with pytest.raises(SaccadeError, match=cause):
        start()


@pytest.mark.parametrize(
    ("fields", "scorer", "reply"),
    [
        ({"options": ["B", "A"], "answer": "A"}, "exact_match", "A"),
        ({"options": ["red", "blue"], "answer": "Blue"}, "exact_match", "B"),
        ({"answer": [1, 2]}, "exact_match", "[1, 2]"),
        ({"answer": [2, "two"]}, "Edit Similarity", "Two."),
        ({"options": ["red", "blue"], "answer": "AB"}, "mine.py:score", "AB"),
        ({"answer": ""}, "mine.py:score", ""),
    ],
)
def test_answers_mean_what_they_do_to_viewcraft(tmp_path, fields, scorer, reply):
    (tmp_path / "mine.py").write_text(
        "import os, numpy\n"
        "def score(a, b, item): return numpy.all([a == b, os.path.exists(item.media_ids[0])])"
    )
    every = {key: lambda _, v=v: v for key, v in (fields | {"question": "A\nB"}).items()}
    job = load_task(read_task(write_task(tmp_path, **every)), TaskScorer(scorer, tmp_path))
    example = job.splits.train[0]
    assert (example.score(reply), example.score("1"), example.question) == (1, 0, "A\nB")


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


async def test_a_result_that_displaces_a_better_interface_stays_out_of_the_bank(bridge, model):
    def script(body):
        if "Propose one change" in json.dumps(body["messages"][0]):
            return chat([json.dumps({"expr": "lum"})])
        first = pictures_in(body)[:1] if "image_url" in json.dumps(body) else []
        grey = first and np.ptp(first[0], axis=2).mean() < 3 and first[0].shape[1] > 600
        return chat(["Two."]) if grey else reads_only_a_close_up(body)

    def grade(case, reply, references):
        return {"Two tablets.": 1, "Two.": 0.5}.get(reply, 0)

    read = skill("read", view={"focus": "text"}, layout={"keep_overview": False})
    before = bridge.wearer.set_bank(Bank([skill("dose", "What dose?"), read]), "test")
    for number in range(10):
        judge(bridge.wearer, number)
    model.script = script
    with mock.patch("cloud_bridge.learning.views.occasions.score", grade):
        said = await evolve_views(
            bridge.wearer, "dose", EvolutionRules(rounds=1), bridge.settings()
        )
    assert "against the start: +0.500" in said
    assert "on the test questions: -0.500" in said
    assert bridge.wearer.bank().version == before.version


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
