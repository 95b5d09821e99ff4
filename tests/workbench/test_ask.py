"""`saccade ask`."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from tests import support
from tests.fakes.model_server import pictures_in
from tests.support import SAMPLE, assert_one_line, run, scene


@pytest.fixture
def ask(saccade, scripted):
    def ask(media, *more):
        result = saccade("ask", media, "What is <b>this</b>?", *scripted, "--json", *more)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return ask


@pytest.mark.models
def test_ask_gives_the_answer_the_frames_and_the_skills(ask, model, tmp_path):
    (tmp_path / "bank/pets").mkdir(parents=True)
    (tmp_path / "bank/pets/SKILL.md").write_text(support.skill("pets").files["SKILL.md"])
    reply = ask(SAMPLE / "scene.mp4", "--bank", tmp_path / "bank")
    assert (reply["answer"], reply["skills"]) == ("It is a cat. It is asleep.", ["pets"])
    assert 3 <= len(reply["frames"]) == len(pictures_in(model.requests[0])) <= 8
    assert reply["frames"][0] < 3 < 11 < reply["frames"][-1]


@pytest.mark.models
def test_a_phone_photo_is_seen_upright(ask, model, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(scene(1)[:, :, ::-1]).save(tmp_path / "p.JPG", exif=exif)
    assert ask(tmp_path / "p.JPG")["frames"] == [0]
    assert cv2.PSNR(pictures_in(model.requests[0])[0], np.rot90(scene(1), -1).copy()) > 25


@pytest.mark.models
@pytest.mark.realtime
def test_an_unreachable_model_gets_one_line():
    url = f"http://127.0.0.1:{support.free_port()}/v1"
    result = run("saccade", "ask", SAMPLE / "scene.mp4", "What?", "--model", "m", "--base-url", url)
    assert_one_line(result, f"cannot reach m at {url}")
