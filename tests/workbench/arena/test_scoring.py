"""Grading a round: checkers in the sandbox, and the letter of a choice."""

import pytest

from saccade.folder import Folder
from workbench.arena.formats import Check, Choice
from workbench.arena.sandbox import Sandbox
from workbench.arena.scenarios import find
from workbench.arena.scoring import letter_in, run_check


async def checked(pantry, code, **fields):
    (pantry / "spec/scripts/try.py").write_text(code)
    check = Check(command="python ${eval_dir}/${agent_id}/scripts/try.py ${workspace}", **fields)
    files = Folder(pantry / "data/workspace")
    return await run_check(find(pantry)[0], check, files, Sandbox(enabled=True))


@pytest.mark.realtime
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
    grade = await checked(pantry, code, expect_stdout="walled", expect_stdout_regex=r"d\sin$")
    assert grade.passed, grade.detail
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
@pytest.mark.realtime
async def test_a_checker_fails_at_its_limits_and_conditions(pantry, code, fields, cause):
    grade = await checked(pantry, code, **fields)
    assert (grade.passed, cause in grade.detail) == (False, True), grade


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
