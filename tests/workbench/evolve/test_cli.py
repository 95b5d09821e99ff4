"""`saccade evolve`, from a task's files to a skill in the bridge's bank."""

import json

import pytest

from tests.fakes.close_reader import reads_only_a_close_up
from tests.support import assert_one_line, held_label, run
from tests.workbench.evolve.support import write_task


@pytest.mark.models
@pytest.mark.realtime
def test_a_task_with_its_own_scorer_evolves_a_skill_for_the_bank(saccade, tmp_path, model):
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
    result = saccade(*command)
    assert result.returncode == 0, result.stderr
    arms, calls = json.loads(result.stdout)["test"], len(model.requests)
    assert (arms["start"]["score"], arms["result"]["score"]) == (0, 1)
    assert arms["result"]["view_share"] < 1 / 3
    assert saccade(*command).stdout == result.stdout
    assert len(model.requests) == calls

    assert run("saccade-bridge", "pair", "ada").returncode == 0
    hint = result.stderr.splitlines()[-1].split(": ")[1]
    assert "13 skills" in run(*hint.split(), cwd=tmp_path).stdout
    assert_one_line(run("saccade-bridge", "evolve", "--views", "start"), "share_originals")
    assert_one_line(run("saccade-bridge", "evolve", "--rounds", "2"), "goes with --views")
