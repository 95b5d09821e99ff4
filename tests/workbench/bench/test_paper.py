"""`saccade bench paper`, and pricing it with --dry-run."""

import json

import pytest

from tests.fakes.model_server import chat
from tests.workbench.eval.support import nextqa


@pytest.mark.models
def test_a_dry_run_needs_no_key_and_the_papers_table_is_one_command(
    saccade, media, model, tmp_path
):
    nextqa(media, [("v", "What?", 1, 0)])
    media.rename(tmp_path / "nextqa")
    command = ("bench", "paper", tmp_path, "--model")
    priced = json.loads(saccade(*command, "gemini-3-flash-preview", "--dry-run", "--json").stdout)
    plain, *_, uniform = priced["nextqa"]["settings"]
    assert (plain["input_tokens"] // 280, uniform["input_tokens"] // 1120) == (3, 8)
    assert uniform["dollars"] == pytest.approx(uniform["input_tokens"] * 0.5e-6 + 10 * 3e-6)
    model.script = lambda body: chat(["B"])
    table = saccade(*command, "scripted", "--base-url", model.url).stdout.splitlines()
    assert ["gate", "guide", "100.0%"] in map(str.split, table)
    assert len(model.requests) == 6
