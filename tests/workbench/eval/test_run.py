"""Whole runs of `saccade eval`, with a scripted model."""

import json

import cv2
import pytest

from tests.fakes.model_server import chat, pictures_in, refusal, texts_in
from tests.fakes.pupil import HELPFUL, Pupil
from tests.support import assert_one_line, scene
from tests.workbench.eval.support import nextqa


@pytest.fixture
def evaluate(saccade, scripted, model, media):
    def evaluate(questions, *more, status=0):
        result = saccade("eval", questions, "--media", media, *scripted, "--json", *more)
        assert result.returncode == status, result.stderr
        return json.loads(result.stdout)

    model.script = lambda body: chat(["B"])
    return evaluate


@pytest.mark.models
def test_frames_never_depend_on_the_answer_and_what_is_left_out_is_counted(
    evaluate, saccade, model, media, tmp_path
):
    (media / "bad.mp4").write_text("not a video")
    rows = [
        ("v", "What?", 1, 0),
        ("gone", "What?", 1, 0),
        ("bad", "What?", 1, 0),
        ("v", "What?", 0, 1),
        ("v", "Unkeyed?", "", 2),
    ]
    out = tmp_path / "out"
    report = evaluate(nextqa(tmp_path, rows), "--frames", "gate,uniform-8", "--out", out)
    counts = {
        "questions": 2,
        "accuracy": 0.5,
        "total": 4,
        "missing": 1,
        "unreadable": 1,
        "no_answer": 1,
    }
    assert counts.items() <= report.items()
    assert [(s["frames"], s["input_tokens"], s["dollars"]) for s in report["settings"]] == [
        (3, 900, None),
        (8, 900, None),
    ]
    assert [(p["pairs"], p["gain"]) for p in report["pairs"]] == [(2, 0)]
    assert model.requests[:2] == model.requests[2:]
    assert cv2.imread(str(out / "plot.png")).std() > 0
    flags = ("--model", "m", "--base-url", model.url, "--media", media, "--out", out)
    other = saccade("eval", tmp_path / "val.csv", *flags)
    assert_one_line(other, "a run with other models")


@pytest.mark.models
def test_a_run_stops_when_the_model_is_down_and_resumes(evaluate, model, tmp_path):
    questions = nextqa(tmp_path, [("v", f"What {n}?", 1, n) for n in range(9)])
    model.script = lambda body: chat(["B"]) if len(model.requests) < 3 else refusal(404, "down")
    report = evaluate(questions, status=1)
    assert (report["questions"], report["accuracy"], report["failed"]) == (2, 1, 5)
    model.script = lambda body: chat(["I cannot tell."])
    report = evaluate(questions)
    assert (report["questions"], report["accuracy"], len(model.requests)) == (9, 2 / 9, 14)
    assert report["settings"][0]["no_choice"] == 7
    assert not [*tmp_path.glob("xdg_cache_home/saccade/eval/*")]


@pytest.mark.models
def test_a_question_is_learnt_only_once_scored_and_a_skill_reaches_the_same_run(
    evaluate, model, media, tmp_path
):
    cv2.imwrite(str(media / "p.png"), scene(1, (160, 120)))
    row = {"question": "What is in this carton?", "images": ["p.png"], "answer": "oat milk"}
    (tmp_path / "data.jsonl").write_text("\n".join(json.dumps(row | {"id": n}) for n in range(18)))
    model.script = pupil = Pupil(HELPFUL)
    report = evaluate(
        tmp_path / "data.jsonl",
        "--learning",
        "plain,cat",
        "--evolver-model",
        "writer",
        "--evolver-base-url",
        model.url,
    )
    assert [row["accuracy"] for row in report["settings"]] == [0, 3 / 18]
    assert report["settings"][1]["evolver"] == {"calls": 1, "dollars": None, "skills": {"added": 1}}
    assert (report["pairs"][0]["repairs"], pupil.briefs[0]["model"]) == (3, "writer")
    told = ["oat milk" in " ".join(texts_in(body)) for body in pupil.asked]
    assert (told[::2], told[1::2]) == ([False] * 18, [False] + [True] * 17)
    assert len(pictures_in(pupil.asked[0])) == 1
