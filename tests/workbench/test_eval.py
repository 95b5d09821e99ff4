"""`saccade eval`, on small sets in each published format, with a scripted model."""

import csv
import io
import json

import cv2
import numpy as np
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.models.prices import picture_tokens
from saccade.errors import SaccadeError
from saccade.frames import PictureFrame
from saccade.gate import GateSettings
from tests.fakes.model_server import chat, pictures_in, refusal, texts_in
from tests.fakes.pupil import HELPFUL, Pupil
from tests.scenes import photo
from tests.support import assert_one_line, run, scene, write_video
from workbench.eval.formats import Source, read_items
from workbench.eval.library import MediaLibrary
from workbench.experiment.frames import FramePolicy, SampledVideo

OPTIONS = ["cup", "tap, open", "None", "4", "pan"]
HEADER = ["video", "frame_count", "question", "answer", "qid", "type", *(f"a{i}" for i in range(5))]
MME = {
    "question_id": "1-1",
    "question": "What?",
    "answer": "B",
    "options": ["A. cup", "B. tap, open"],
}
EGOPLAN = {
    "sample_id": 7,
    "video_id": "v",
    "question": "What?",
    "current_observation_frame": 25,
    "task_progress_metadata": [{"narration_text": "take cup", "start_frame": 10, "stop_frame": 20}],
    "golden_choice_idx": "B",
    **{f"choice_{letter}": text for letter, text in zip("abcd", OPTIONS, strict=False)},
}


def place(number):
    return photo(("coffee", "astronaut", "rocket")[number], (160, 120))


def nextqa(folder, rows, separator=",", **more):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerows(
        [more.get("header", HEADER), *([v, 9, q, a, n, "CW", *OPTIONS] for v, q, a, n in rows)]
    )
    path = folder / "val.csv"
    path.write_text(more.get("before", "") + text.getvalue() + more.get("after", ""))
    return path


def write_json(path, content):
    path.write_text(json.dumps(content))
    return path


@pytest.fixture
def media(tmp_path):
    (tmp_path / "media/0001").mkdir(parents=True)
    write_video(tmp_path / "media/0001/v.mp4", [place(i // 12) for i in range(36)])
    return tmp_path / "media"


@pytest.fixture
def evaluate(model, media):
    def evaluate(questions, *more, status=0):
        named = ("--model", "scripted", "--base-url", model.url, "--json")
        result = run("saccade", "eval", questions, "--media", media, *named, *more)
        assert result.returncode == status, result.stderr
        return json.loads(result.stdout)

    model.script = lambda body: chat(["B"])
    return evaluate


def test_each_published_format_gives_its_question(tmp_path):
    options = {f"option {i}": text for i, text in enumerate(OPTIONS)}
    write_json(tmp_path / "subset_answers.json", {"v": 1})
    pyarrow.parquet.write_table(
        pyarrow.Table.from_pylist([MME | {"video_id": "1", "videoID": "v"}]), tmp_path / "t.parquet"
    )
    (tmp_path / "t.json").write_text(
        f'[{{"video_id": "v", "questions": [{json.dumps(MME)},\n],}},]'
    )
    row = {"id": "q", "question": "What?", "images": ["v"], "options": OPTIONS, "answer": "B"}
    for path in (
        write_json(tmp_path / "questions.json", [{"q_uid": "v", "question": "What?"} | options]),
        nextqa(tmp_path, [("v", "What?", 1, 0)]),
        tmp_path / "t.parquet",
        tmp_path / "t.json",
        write_json(tmp_path / "plan.json", [EGOPLAN]),
        write_json(tmp_path / "data.jsonl", row),
    ):
        (item,) = read_items(path)
        assert (item.question, item.options[:2], item.truths) == (
            "What?",
            OPTIONS[:2],
            ["tap, open"],
        )
        assert "v" in (item.source.clip, item.source.uncut, *item.source.images)


@given(
    st.sampled_from(",;\t"),
    st.sampled_from([str, str.upper, str.title]),
    st.sampled_from(["", "\ufeff", "NExT-QA, validation\r\n\r\n"]),
    st.sampled_from(["", "\n\n", "{0}{0}{0}\r\n"]),
    st.text('ab ,;"|', min_size=1, max_size=12).filter(str.strip),
)
def test_a_table_reads_the_same_however_it_was_saved(
    tmp_path_factory, separator, case, before, after, words
):
    folder, rows = tmp_path_factory.mktemp("table"), [("v", words, 1, 0), ("w", "Why?", 4, 0)]
    clean = [*map(repr, read_items(nextqa(folder, rows)))]
    saved = {"header": [*map(case, HEADER)], "before": before, "after": after.format(separator)}
    assert [*map(repr, read_items(nextqa(folder, rows, separator, **saved)))] == clean


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("q.csv", f"{','.join(HEADER)}\nv,9,What?,5,0,CW,a,b,c,d,e", "line 2.*from 0 to 4"),
        ("q.csv", f"{','.join(HEADER)}\nv,9,What, then?,1,0,CW,a,b,c,d,e", "line 2: more cells"),
        ("q.csv", f"{','.join(HEADER)}\nv,9,What?,1,0,CW,a,b", "line 2.*a2: missing"),
        ("q.json", json.dumps([EGOPLAN, EGOPLAN]), "record 2: an earlier question has the id 7"),
        ("q.json", '[{"question": "What?"}]', "no known benchmark"),
        ("q.json", '[{"q_uid": "v"}]', "subset_answers.json is missing"),
        ("q.json", "[" * 100_000, "nested too deeply"),
        ("q.jsonl", '\n{"id": 1', "line 2: not valid JSON"),
        ("q.parquet", "PAR1", "not a whole Parquet file"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(SaccadeError, match=cause):
        read_items(tmp_path / name)


@pytest.mark.parametrize("form", ["clip", "uncut", "unpacked"])
def test_egoplan_ends_at_its_observation_frame(tmp_path, form):
    frames = [np.full((48, 64, 3), 6 * i, np.uint8) for i in range(40)]
    source = Source("7", "P01_01" if form == "unpacked" else "v", 10, 25, observed=True)
    if form == "unpacked":
        (tmp_path / "P01/rgb_frames/P01_01").mkdir(parents=True)
        for number, frame in enumerate(frames[1:], 1):
            cv2.imwrite(str(tmp_path / f"P01/rgb_frames/P01_01/frame_{number:010d}.jpg"), frame)
    else:
        name, kept = ("7.mp4", frames[10:26]) if form == "clip" else ("v.mp4", frames)
        write_video(tmp_path / name, kept, fps=30)
    seen = [
        round((f.original().mean() + 1) / 6)
        for f in MediaLibrary(tmp_path, tmp_path).frames(source)
    ]
    assert (seen[0], seen[-1], sorted(seen)) == (10, 25, seen)


def test_each_policy_takes_its_own_frames():
    frames = [PictureFrame(i / 4, place(i // 16)) for i in range(48)]
    policies = [*map(FramePolicy.parse, ["gate", "Fill 8", "uniform8", "all"])]
    watched = SampledVideo(frames, policies, GateSettings())
    gate, filled, uniform, every = (
        [float(each.id) for each in watched.evidence(policy, "What?", 8, 64)][::-1]
        for policy in policies
    )
    assert [t // 4 for t in gate] == [0, 1, 2]
    assert set(gate) < set(filled)
    assert len(filled) == 8
    assert uniform == [0.75 + 1.5 * i for i in range(8)]
    assert every == [*range(12)]
    observed = watched.evidence(policies[2], "What?", 8, 64, observed=True)
    assert (len(observed), observed[0].id) == (8, "11.750")


def test_frames_never_depend_on_the_answer_and_what_is_left_out_is_counted(
    evaluate, model, media, tmp_path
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
    other = run(
        "saccade",
        "eval",
        tmp_path / "val.csv",
        "--model",
        "m",
        "--base-url",
        model.url,
        "--media",
        media,
        "--out",
        out,
    )
    assert_one_line(other, "a run with other models")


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


def test_a_dry_run_needs_no_key_and_the_papers_table_is_one_command(media, model, tmp_path):
    nextqa(media, [("v", "What?", 1, 0)])
    media.rename(tmp_path / "nextqa")
    command = ("saccade", "bench", "paper", tmp_path, "--model")
    priced = json.loads(run(*command, "gemini-3-flash-preview", "--dry-run", "--json").stdout)
    plain, *_, uniform = priced["nextqa"]["settings"]
    assert (plain["input_tokens"] // 280, uniform["input_tokens"] // 1120) == (3, 8)
    assert uniform["dollars"] == pytest.approx(uniform["input_tokens"] * 0.5e-6 + 10 * 3e-6)
    model.script = lambda body: chat(["B"])
    table = run(*command, "scripted", "--base-url", model.url, cwd=tmp_path).stdout.splitlines()
    assert ["gate", "guide", "100.0%"] in map(str.split, table)
    assert len(model.requests) == 6


@pytest.mark.parametrize(
    ("name", "tokens"),
    [
        ("gemini-3.5-flash", 1120),
        ("gpt-5.2", 920),
        ("gpt-5.4-mini", 1490),
        ("claude-haiku-4-5", 1229),
        ("gpt-4o", 1105),
    ],
)
def test_a_720p_picture_costs_what_its_provider_publishes(name, tokens):
    assert picture_tokens(name, 1280, 720) == tokens
