"""The commands, as someone at a terminal meets them."""

import asyncio
import json
import subprocess
import tomllib

import cv2
import numpy as np
import pytest
from PIL import Image

from saccade import sound
from saccade.video import read_video
from tests import support
from tests.fakes.model_server import pictures_in
from tests.support import SAMPLE, assert_one_line, run, scene, write_toml, write_video


def ask(model, media, *more):
    options = ("--model", "scripted", "--base-url", model.url, "--json", *more)
    result = run("saccade", "ask", media, "What is <b>this</b>?", *options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_ask_gives_the_answer_the_frames_and_the_skills(model, tmp_path):
    (tmp_path / "bank/pets").mkdir(parents=True)
    (tmp_path / "bank/pets/SKILL.md").write_text(support.skill("pets").files["SKILL.md"])
    reply = ask(model, SAMPLE / "scene.mp4", "--bank", tmp_path / "bank")
    assert (reply["answer"], reply["skills"]) == ("It is a cat. It is asleep.", ["pets"])
    assert 3 <= len(reply["frames"]) == len(pictures_in(model.requests[0])) <= 8
    assert reply["frames"][0] < 3 < 11 < reply["frames"][-1]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_rotation_tag_is_obeyed_as_ffmpeg_obeys_it(tmp_path, degrees):
    plain, tagged = write_video(tmp_path / "a.mp4", [scene(1)] * 2), tmp_path / "b.mp4"
    ffmpeg = ["ffmpeg", "-v", "error", "-i"]
    tag = ["-c", "copy", "-metadata:s:v", f"rotate={degrees}"]
    subprocess.run([*ffmpeg, plain, *tag, tagged], check=True)
    subprocess.run([*ffmpeg, tagged, "-frames:v", "1", tmp_path / "b.png"], check=True)
    seen = next(read_video(tagged, 4)).original()
    assert cv2.PSNR(seen, cv2.imread(str(tmp_path / "b.png"))) > 28
    assert (seen.shape[0] > seen.shape[1]) == (degrees != 180)


def test_a_phone_photo_is_seen_upright(model, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(scene(1)[:, :, ::-1]).save(tmp_path / "p.JPG", exif=exif)
    assert ask(model, tmp_path / "p.JPG")["frames"] == [0]
    assert cv2.PSNR(pictures_in(model.requests[0])[0], np.rot90(scene(1), -1).copy()) > 25


def test_the_gate_sees_the_first_frame_at_or_after_each_tick(tmp_path):
    video = write_video(tmp_path / "v.mp4", [scene(0, (64, 48))] * 12, fps=10)
    assert [round(frame.t, 2) for frame in read_video(video, 4)] == [0, 0.3, 0.5, 0.8, 1.0]


@pytest.mark.parametrize(
    ("name", "share", "cause"),
    [
        ("missing.mp4", None, "no such file"),
        ("empty.mp4", 0, "is empty"),
        ("index-last.mp4", 0.6, "cut off"),
        ("index-first.mp4", 0.6, "cut off"),
        ("half.mkv", 0.6, "cut off"),
    ],
)
def test_a_bad_video_gets_one_line(tmp_path, name, share, cause):
    path = tmp_path / name
    if share is not None:
        options = {"movflags": "faststart"} if "first" in name else {}
        data = write_video(path, [scene(i) for i in range(24)], **options).read_bytes()
        path.write_bytes(data[: int(share * len(data))])
    for command in (["gate", path], ["ask", path, "What?"], ["demo", "--video", path]):
        assert_one_line(run("saccade", *command, cwd=tmp_path), name, cause)


def test_an_unreachable_model_gets_one_line():
    url = f"http://127.0.0.1:{support.free_port()}/v1"
    result = run("saccade", "ask", SAMPLE / "scene.mp4", "What?", "--model", "m", "--base-url", url)
    assert_one_line(result, f"cannot reach m at {url}")


def test_a_wrong_setting_gets_one_line(tmp_path):
    config = write_toml(tmp_path / "x.toml", server={"port": "eighty"})
    assert_one_line(run("saccade-bridge", "serve", "--config", config), "server.port")
    assert_one_line(run("saccade-device", "run", "--config", config), "bridge: missing")
    assert_one_line(run("saccade-device", "run"), "device.toml: no such file")


async def test_a_wrong_token_gets_one_line(bridge, tmp_path):
    (tmp_path / "q.wav").write_bytes(sound.to_wav(support.spoken_question()))
    config = write_toml(
        tmp_path / "device.toml",
        bridge={"url": bridge.url, "token": "wrong"},
        camera={"file": SAMPLE / "scene.mp4"},
        microphone={"file": "q.wav"},
        speaker={"device": "none"},
    )
    async with bridge.up():
        result = await asyncio.to_thread(run, "saccade-device", "run", "--config", config)
        doctor = await asyncio.to_thread(run, "saccade-device", "doctor", "--config", config)
    assert_one_line(result, "refused the token")
    assert [line.split()[1] for line in doctor.stdout.splitlines() if "FAIL" in line] == ["bridge"]
    assert "1 questions waiting" in doctor.stdout


def test_pairing_prints_settings_and_skills_can_be_imported(tmp_path):
    assert tomllib.loads(run("saccade-bridge", "pair", "Ada's glasses").stdout)["bridge"]["token"]
    assert run("saccade-bridge", "devices").stdout.split() == ["adas-glasses"] * 2
    (tmp_path / "SKILL.md").write_text(support.skill("pets").files["SKILL.md"])
    assert "13 skills" in run("saccade-bridge", "skills", "import", tmp_path).stdout
    listed = json.loads(run("saccade-bridge", "skills", "--json").stdout)["skills"]
    assert ("pets", "Does a thing.") in [(each["name"], each["description"]) for each in listed]
    assert_one_line(run("saccade-bridge", "revoke", "bo"), "no device is named bo")


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    plain = {"HOME": str(tmp_path), "PATH": "/usr/bin"}
    assert run("saccade", "gate", SAMPLE / "scene.mp4", env=plain).returncode == 0
    assert list(tmp_path.iterdir()) == []
