"""The previews, the gate's benchmark and its contact sheet."""

import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from skimage.metrics import structural_similarity

from saccade.frames import PictureFrame
from saccade.gate import descriptors
from saccade.gate.glance import Glance
from saccade.pictures import fit
from saccade.preview import preview
from tests.scenes import photo
from tests.support import ROOT, SAMPLE, assert_one_line, run
from workbench.bench.gate.labels import ClipLabels
from workbench.bench.gate.scores import CoverageScorer, cross_validated


@pytest.mark.parametrize("name", ["coffee", "astronaut", "rocket", "plain"])
@pytest.mark.parametrize("size", [(2304, 1296), (270, 360)])
def test_a_preview_is_large_and_like_enough(name, size):
    picture = photo(name, size)
    seen = cv2.imdecode(np.frombuffer(preview(picture), np.uint8), cv2.IMREAD_COLOR)
    assert max(seen.shape) == min(max(size), 512)
    greys = [cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (fit(picture, 512), seen)]
    assert structural_similarity(*greys) >= 0.9499


def test_the_shipped_descriptor_is_what_the_script_makes(tmp_path, monkeypatch):
    subprocess.run(
        [sys.executable, ROOT / "scripts/make_descriptor.py", tmp_path / "d"], check=True
    )
    glance = Glance(PictureFrame(0, photo("coffee")))
    shipped = descriptors.Learned()(glance)
    monkeypatch.setattr(descriptors, "WEIGHTS", tmp_path / "d")
    assert descriptors.Learned()(glance) @ shipped > 0.999


CLIP = ClipLabels(samples=400, views=[range(0, 8), range(100, 108), range(200, 400)], blurred={1})


def test_the_scores():
    scorer = CoverageScorer([CLIP])
    score = scorer.score([{1, 300}])
    assert (score.frames_per_hour, score.recall, score.blurred) == pytest.approx((72, 2 / 3, 0.5))
    assert 12 < scorer.score([{0, 100, 200}]).vs_timer < 21  # a timer needs one in about eight
    assert scorer.timer(2).recall == 1


def test_each_half_is_scored_with_the_other_halfs_best():
    few, enough, many = {0}, {0, 100, 200}, {0, 50, 100, 200}
    assert cross_validated([CLIP, CLIP], [[enough, few], [many, enough]], 0.9) == [many, few]


@pytest.mark.timeout(300)
def test_the_benchmark_labels_scores_and_plots_any_folder(tmp_path):
    (tmp_path / "clips").mkdir()
    assert_one_line(run("saccade", "bench", "gate", tmp_path / "clips"), "no videos")
    shutil.copy(SAMPLE / "scene.mp4", tmp_path / "clips/A.MP4")
    (tmp_path / "clips/._A.MP4").write_text("a Mac's notes")
    result = run("saccade", "bench", "gate", "clips", "--labels", "views", "--json", cwd=tmp_path)
    figures = json.loads(result.stdout)
    ours, paper = (figures["selectors"][name] for name in ("fixation", "paper"))
    assert ours["recall"] >= paper["recall"]
    assert ours["blurred"] < paper["blurred"]
    assert figures["stills"]["fixation"]["a thing of 1%"] == 1
    assert len(json.loads((tmp_path / "views/A.json").read_text())["views"]) == figures["views"]
    assert cv2.imread(str(tmp_path / "gate.png")).std() > 10


def test_the_sheet_shows_the_kept_frames(tmp_path):
    video = shutil.copy(SAMPLE / "scene.mp4", tmp_path)
    assert_one_line(run("saccade", "gate", "--sheet", video, video), "must end in .png")
    result = run("saccade", "gate", "--json", "--sheet", tmp_path / "s.png", video)
    frames = len([json.loads(line)["t"] for line in result.stdout.splitlines()])
    row = cv2.imread(str(tmp_path / "s.png"))[160:200]
    assert sum(row[:, 12 + 160 * i :][:, :100].min() < 250 for i in range(8)) == min(frames, 8)
