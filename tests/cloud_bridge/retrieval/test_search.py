import json

import cv2
import pytest
from skimage import data

from tests.support import held_label, invoke, scene, write_video


@pytest.mark.models
@pytest.mark.timeout(600)
def test_ask_finds_a_word_early_in_a_long_video_and_a_thing_by_its_look(model, tmp_path):
    cat = cv2.resize(data.chelsea()[..., ::-1], (640, 480))
    label = held_label(("GATE B7", "KOWALSKI") * 3, at=(170, 110))[:480, :640]
    views = [scene(0), cat, label, *map(scene, range(1, 9))]
    video = write_video(tmp_path / "day.mp4", [view for view in views for _ in range(12)])
    config = tmp_path / "bridge.toml"
    config.write_text("[answers]\nkeyframes = 4")
    options = ("--model", "scripted", "--base-url", model.url, "--json", "--config", config)
    result = invoke("saccade", "ask", video, "Did I see the cat or Kowalski?", *options)
    reply = json.loads(result.stdout)
    assert {1, 2} <= {int(t // 3) for t in reply["frames"]}
    assert reply["answer"].endswith("seconds ago.")
