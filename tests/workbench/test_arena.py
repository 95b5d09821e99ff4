"""`saccade arena`, with real bubblewrap and a scripted model."""

import json
import os
import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saccade.errors import SaccadeError
from saccade.folder import Folder
from tests.fakes.model_server import chat, pictures_in, refusal
from tests.fakes.worker import diligent, doing, outcomes_in, request_in, steps_in
from tests.support import assert_one_line, run
from workbench.arena import formats
from workbench.arena.check import faults_of
from workbench.arena.formats import Check, Choice
from workbench.arena.sandbox import Sandbox
from workbench.arena.scenarios import SAMPLE, find
from workbench.arena.scoring import letter_in, run_check

PANTRY = SAMPLE / "scenarios/pantry"


@pytest.fixture
def arena(model):
    def arena(*flags, **options):
        result = run(
            "saccade",
            "arena",
            *flags,
            "--model",
            "scripted",
            "--base-url",
            model.url,
            "--json",
            **options,
        )
        result.figures = json.loads(result.stdout or "null")
        return result

    return arena


@pytest.fixture
def pantry(tmp_path):
    return shutil.copytree(PANTRY, tmp_path / "a set/scenarios/pantry")


def edit_json(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_an_agent_that_does_the_work_scores_1_and_never_meets_an_answer(arena, model, tmp_path):
    model.script = diligent
    figures = arena("--frames", "gate,uniform-8", "--out", tmp_path / "out").figures
    assert [(s["macro"], s["micro"], s["rounds"]) for s in figures["settings"]] == [(1, 1, 9)] * 2
    firsts = [body for body in model.requests if not steps_in(body)]
    assert [len(pictures_in(body)) for body in firsts[:6]] == [3, 3, 0, 8, 8, 0]
    for secret in ("overrides the", "check.py", "48260"):
        assert secret not in json.dumps([body["messages"][0] for body in firsts])
        assert secret not in "".join(map(request_in, firsts))
    kept = tmp_path / "out/gate-seeds/meters"
    assert json.loads((kept / "results.json").read_text())["n_passed"] == 3
    documents = {path.name for path in (kept / "workspace/docs").iterdir()}
    assert documents == {"readings.csv", "tariff.md", "bill.json"}


def test_an_agent_that_does_nothing_scores_0_and_its_failures_become_skills(arena, model):
    skill = {"name": "finish-the-file", "description": "Write a file.", "content": "1. Save it."}
    model.script = lambda body: chat(["I did nothing." if "tools" in body else json.dumps([skill])])
    figures = arena(
        "--learning", "cat", "--bank", SAMPLE.parents[2] / "cloud_bridge/seeds/read-text"
    ).figures
    assert (figures["macro"], figures["micro"]) == (0, 0)
    assert ["tools" in body for body in model.requests] == [True] * 5 + [False] + [True] * 4
    lesson = json.dumps(model.requests.pop(5))
    assert "The works notice overrides" in lesson
    assert "The works notice overrides" not in json.dumps(model.requests)
    hot = ["## finish-the-file" in body["messages"][0]["content"] for body in model.requests]
    assert hot == [False] * 5 + [True] * 4


def test_the_older_layout_resumes_after_an_outage_and_macro_is_not_micro(arena, model, tmp_path):
    for name in ("meters", "pantry"):
        for part, place in (("spec", "data-spec"), ("data", "data")):
            shutil.copytree(SAMPLE / "scenarios" / name / part, tmp_path / "old" / place / name)
    questions = tmp_path / "old/data-spec/pantry/questions.json"
    edit_json(questions, rounds=json.loads(questions.read_text())["rounds"][2:])
    questions.write_bytes(b"\xef\xbb\xbf" + questions.read_bytes().replace(b", ", b",\r\n", 1))
    model.script = lambda body: (
        refusal(401, "No.") if "power cost" in request_in(body) else diligent(body)
    )
    stopped = arena(tmp_path / "old")
    assert (stopped.returncode, stopped.figures["rounds"]) == (1, 1)
    model.requests.clear()
    model.script = lambda body: (
        refusal(400, "No.") if "order.json" in request_in(body) else diligent(body)
    )
    figures = arena(tmp_path / "old").figures
    assert (figures["macro"], figures["micro"], figures["settings"][0]["errors"]) == (0.5, 0.75, 1)
    assert not any("Add its meter" in request_in(body) for body in model.requests)


def test_the_agents_tools_do_not_reach_the_checkers(arena, model, pantry):
    names = [str(pantry / "spec/questions.json"), "../../arena.db", "sessions/kitchen.jsonl"]
    model.script = doing([("read_file", {"path": name}) for name in names])
    arena(pantry)
    *refused, chat_log = outcomes_in(model.requests[-1])
    assert all(each.startswith("Refused") for each in refused)
    assert "up to its minimum" in chat_log


def test_without_bubblewrap_it_refuses_unless_told(arena, model, pantry, tmp_path):
    model.script, bare = diligent, os.environ | {"PATH": str(tmp_path)}
    assert_one_line(arena(pantry, env=bare), "bubblewrap is missing", "--no-sandbox")
    assert model.requests == []
    assert arena(pantry, "--no-sandbox", env=bare).figures["micro"] == 1


async def checked(pantry, code, **fields):
    (pantry / "spec/scripts/try.py").write_text(code)
    check = Check(command="python ${eval_dir}/${agent_id}/scripts/try.py ${workspace}", **fields)
    files = Folder(pantry / "data/workspace")
    return await run_check(find(pantry)[0], check, files, Sandbox(walled=True))


async def test_a_checker_has_no_network_keys_or_files_and_leaves_nothing(
    pantry, model, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2")
    (secret := tmp_path / "bridge.toml").write_text("hunter2")
    code = f"""
import os, socket, sys
assert os.getcwd() == sys.argv[1] and os.path.exists("USER.md")
assert socket.socket().connect_ex(("127.0.0.1", {model.root.rpartition(":")[2]}))
assert "hunter2" not in str(os.environ) and not os.path.exists({str(secret)!r})
assert not os.access(__file__, os.W_OK)
open("answers.txt", "w").close()
print("walled in")
"""
    verdict = await checked(pantry, code, expect_stdout="walled", expect_stdout_regex=r"d\sin$")
    assert verdict.passed, verdict.detail
    assert not (pantry / "data/workspace/answers.txt").exists()


@pytest.mark.parametrize(
    ("code", "fields", "cause"),
    [
        ("while True: pass", {"timeout": 1}, "limit of 1 s"),
        ("bytearray(3 * 2**30)", {}, "MemoryError"),
        ("while True: print('x' * 9999)", {}, "printed over the limit"),
        ("print('no')", {"expect_stdout": "yes"}, "no"),
        ("pass", {"expect_exit": 3}, "status 0"),
        ("print('a' * 99 + '!')", {"expect_stdout_regex": "^(a+)+$", "timeout": 3}, "aaa"),
    ],
)
async def test_a_checker_fails_at_its_limits_and_conditions(pantry, code, fields, cause):
    verdict = await checked(pantry, code, **fields)
    assert (verdict.passed, cause in verdict.detail) == (False, True), verdict


@pytest.mark.parametrize(
    "edit",
    [
        {"action": "new", "source": "menu-change.md", "target": "../../escaped.md"},
        {"action": "replace", "source": "menu-change.md", "target": "{outside}/secret"},
        {"action": "delete", "target": "{outside}/secret"},
        {"action": "delete", "target": "."},
        {"action": "new", "source": "menu-change.md", "target": "docs"},
        {"action": "new", "source": "../../../spec/questions.json", "target": "answers.json"},
        {"action": "new", "source": "{outside}/secret", "target": "secret"},
    ],
)
def test_a_manifest_cannot_lead_outside(pantry, tmp_path, edit):
    (tmp_path / "secret").write_text("hunter2")
    edit = {key: value.format(outside=tmp_path) for key, value in edit.items()}
    edit_json(pantry / "data/updates/menu/update_manifest.json", files=[edit])
    (fault,) = faults_of(scenario := find(pantry)[0])
    assert "update_manifest.json" in fault
    with pytest.raises(SaccadeError):
        scenario.update(Folder(tmp_path / "work"), "menu")
    assert (tmp_path / "secret").read_text() == "hunter2"


@pytest.mark.parametrize("name", ["updates/menu/menu-change.md", "workspace/docs", "updates"])
def test_a_link_in_a_scenario_is_refused(pantry, tmp_path, name):
    (pantry / "data" / name).rename(tmp_path / "moved")
    (pantry / "data" / name).symlink_to(tmp_path / "moved")
    assert "link" in faults_of(find(pantry)[0])[0]


def test_an_update_does_not_follow_a_link_that_the_agent_left(pantry, tmp_path):
    for name in ("work", "outside"):
        (tmp_path / name).mkdir()
    (tmp_path / "work/inbox").symlink_to(tmp_path / "outside")
    find(pantry)[0].update(Folder(tmp_path / "work"), "menu")
    assert [*(tmp_path / "outside").iterdir()] == []
    assert (tmp_path / "work/inbox/menu-change.md").is_file()


def test_check_passes_the_samples_and_names_each_fault(pantry):
    assert run("saccade", "arena", "--check").stdout.count("valid, with 3 rounds") == 3
    (pantry / "spec/scripts/check.py").unlink()
    (pantry / "data/clip/pantry.mp4").write_text("No video.")
    result = run("saccade", "arena", "--check", pantry.parents[1])
    assert result.returncode == 1
    assert "round count" in result.stderr
    assert "pantry.mp4" in result.stderr


def test_a_checker_that_lacks_a_package_stops_the_run_and_a_mended_one_is_noticed(
    arena, model, pantry, tmp_path
):
    model.script, questions = diligent, pantry / "spec/questions.json"
    first, second, _ = json.loads(questions.read_text())["rounds"]
    edit_json(questions, rounds=[second | {"type": "Multi_Choice", "update_ids": ""}, first])
    (pantry / "spec/scripts/check.py").write_text("import nosuchmodule")
    result = arena(pantry, "--out", tmp_path / "out")
    assert (result.figures["rounds"], "nosuchmodule" in result.stderr) == (1, True)
    assert "menu-change" not in json.dumps(model.requests)
    (pantry / "spec/scripts/check.py").write_text("import jsonschema")
    assert_one_line(arena(pantry, "--out", tmp_path / "out"), "has changed")
    assert arena(pantry).figures["micro"] == 1


def test_the_embedded_model_says_that_it_cannot():
    assert_one_line(run("saccade", "arena"), "cannot use tools")


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        (r"Answer: A, or rather \bbox{B} and not \bbox{C}", "B"),
        ("The answer is A, I thought.\n**Answer:** C", "C"),
        ("So the answer is (B), not C.", "B"),
        (r"\bbox{\text{B}} A note", "B"),
        ("Answer: I think B", "B"),
        ("A or B? C, I think.", "C"),
        ("B" + " so" * 200, None),
    ],
)
def test_a_letter_is_found_in_the_benchmarks_order(reply, letter):
    assert letter_in(reply, Choice(options=dict.fromkeys("ABC", ""), answer="a")) == letter


_KEYS = ["rounds", "id", "type", "question", "eval", "command", "options", "answer", "feedback"]
_VALUES = st.recursive(
    st.sampled_from(["exec_check", "multi_choice", "A", "'", "", None, 1, float("inf")]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(_KEYS), inner),
)


@given(st.sampled_from(_KEYS), _VALUES, st.integers(0, 2), st.booleans())
def test_any_questions_load_or_are_refused_by_name(key, value, place, in_eval):
    questions = json.loads((PANTRY / "spec/questions.json").read_text())
    round = questions["rounds"][place]
    (round["eval"] if in_eval else round)[key] = value
    try:
        outcome = len(formats.parse(formats.Questions, json.dumps(questions), "the file").rounds)
    except SaccadeError as error:
        outcome = str(error)[:8]
    assert outcome in (3, "the file")


PROGRAM = """#!{python}
import json, os, sys
request = sys.stdin.read()
assert not os.path.exists({spec!r}) and "GEMINI_API_KEY" not in os.environ
if "stock.json" in request:
    open("docs/stock.json", "w").write('{{"rice": 3, "lentils": 1, "oats": 4}}')
    os.symlink({spec!r}, "docs/order.json")
for event in {events!r}:
    print(json.dumps(event))
"""
_TOKENS = {"input_tokens": 100, "output_tokens": 5}
EVENTS = {
    "claude": [
        {
            "type": "result",
            "subtype": "success",
            "result": "C",
            "usage": _TOKENS,
            "total_cost_usd": 0.5,
        }
    ],
    "codex": [
        {"type": "item.completed", "item": {"type": "agent_message", "text": "C"}},
        {"type": "turn.completed", "usage": _TOKENS},
    ],
}


@pytest.mark.parametrize(("backend", "name"), [("claude-code", "claude"), ("codex", "codex")])
def test_a_program_works_in_the_workspace_and_sees_no_more(arena, pantry, tmp_path, backend, name):
    spec = str(pantry / "spec/questions.json")
    (tmp_path / name).write_text(
        PROGRAM.format(python=sys.executable, spec=spec, events=EVENTS[name])
    )
    (tmp_path / name).chmod(0o755)
    own = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "GEMINI_API_KEY": "hunter2"}
    result = arena(pantry, "--backend", backend, env=own)
    assert result.returncode == 0, result.stderr
    (setting,) = result.figures["settings"]
    assert (setting["micro"], setting["input_tokens"]) == (pytest.approx(2 / 3), 300)
