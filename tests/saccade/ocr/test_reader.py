"""Finding and reading text, with the real models."""

import cv2
import numpy as np
import pytest

from saccade import pictures
from saccade.ocr.reader import TextReader
from saccade.ocr.text import UNCLEAR
from saccade.views.drawing import cut
from saccade.views.render import decode_picture
from tests.saccade.ocr.photos import LETTER, held_up, sheet
from tests.support import scene

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def reader():
    return TextReader(threads=1)


def photo_of(original):
    return decode_picture(pictures.photo(original))


@pytest.mark.parametrize("degrees", [3, 90, 180, 235])
def test_a_sheet_is_read_from_its_crop_any_way_up(reader, degrees):
    original = held_up(sheet(LETTER), degrees)
    region = reader.locate(photo_of(original))
    assert region.box.area < 0.35
    assert region.cut == ()
    lines = [*reader.read(cut(original, region.box), region, region.box)]
    assert [(line.text, line.cut) for line in lines] == [(text, ()) for text in LETTER]


def test_a_photo_is_read_with_no_region(reader):
    assert [line.text for line in reader.read(photo_of(held_up(sheet(LETTER))))] == LETTER


def test_a_preview_is_read_for_the_index(reader):
    assert reader.lines(sheet(LETTER)) == LETTER


def test_half_of_a_number_is_not_read_as_a_number(reader):
    label = sheet(["Take", "Once in every 2444 hours"])
    end = 50 + cv2.getTextSize("Once in every 24", cv2.FONT_HERSHEY_SIMPLEX, 1.1, 2)[0][0]
    original = held_up(label, centre=(2304 + 310 - end, 600))
    region = reader.locate(photo_of(original))
    assert region.cut == ("right",)
    lines = [(line.text, line.cut) for line in reader.read(original, region)]
    assert lines == [("Take", ()), (f"Once in every {UNCLEAR}", ("end",))]


def test_text_that_runs_across_the_rest_is_read_after_it(reader):
    paper = np.hstack([sheet(LETTER), pictures.rotate(sheet(["Use by May"])[:, :340], 90)])
    assert [line.text for line in reader.read(paper)] == [*LETTER, "Use by May"]


@pytest.mark.parametrize("shape", [(720, 1280), (1, 1), (2, 3000), (3000, 2)])
def test_a_picture_with_no_text_has_no_lines(reader, shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    for picture in (noise, np.zeros_like(noise), cv2.resize(scene(2), shape[::-1])):
        assert [*reader.read(picture)] == []


def test_text_that_is_blurred_past_reading_is_not_guessed(reader):
    assert reader.lines(cv2.GaussianBlur(sheet(LETTER), (0, 0), 9)) == []
