"""Claude Code and Codex as backends, played by a script."""

import os
import sys

import pytest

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
@pytest.mark.realtime
@pytest.mark.models
def test_a_program_works_in_the_workspace_and_sees_no_more(arena, pantry, tmp_path, backend, name):
    spec = str(pantry / "spec/questions.json")
    (tmp_path / name).write_text(
        PROGRAM.format(python=sys.executable, spec=spec, events=EVENTS[name])
    )
    (tmp_path / name).chmod(0o755)
    own = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "GEMINI_API_KEY": "hunter2"}
    result = arena(pantry, "--backend", backend, env=own)
    assert result.returncode == 0, result.stderr
    (setting,) = result.figures["settings"]
    assert (setting["micro"], setting["input_tokens"]) == (pytest.approx(2 / 3), 300)
