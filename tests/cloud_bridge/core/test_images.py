"""Opening photos from phones."""

import io

import numpy as np
import pytest
from PIL import Image

from cloud_bridge.core import images
from cloud_bridge.core.images import open_photo
from saccade.errors import SaccadeError
from saccade.hdr import PQ

RED, BLUE = (0, 0, 255), (255, 0, 0)


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return io.BytesIO(file.getvalue())


def sideways(size, format, **options):
    """A blue photo with a red corner, which is at the bottom left once it is turned upright."""
    image, exif = Image.new("RGB", size, "blue"), Image.Exif()
    image.paste("red", (size[0] * 3 // 4, size[1] * 3 // 4, *size))
    exif[0x0112] = 6
    return saved(image, format, exif=exif.tobytes(), **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "format", "options", "shape"),
    [
        ((384, 256), "HEIF", {"tile_size": 128}, (384, 256, 3)),
        ((8064, 6048), "JPEG", {}, (4032, 3024, 3)),
        ((5000, 100), "PNG", {}, (4096, 82, 3)),
    ],
)
def test_a_photo_is_whole_upright_and_within_the_size_limit(size, format, options, shape):
    pixels = open_photo(sideways(size, format, **options))
    assert pixels.shape == shape
    assert np.allclose([pixels[-5, 5], pixels[5, 5], pixels[-5, -5]], [RED, BLUE, BLUE], atol=12)


@pytest.mark.slow
def test_an_hdr_photo_is_tone_mapped():
    white = Image.new("RGB", (64, 64), (148, 148, 148))  # 203 nits
    profile = {"transfer_characteristics": PQ, "color_primaries": 9, "matrix_coefficients": 9}
    assert open_photo(saved(white, "HEIF", save_nclx_profile=True, **profile)).min() > 220
    assert open_photo(saved(white, "HEIF")).max() < 155


def test_sixteen_bits_of_grey_are_scaled():
    grey = Image.fromarray(np.full((4, 4), 100 * 256, np.uint16))
    assert (open_photo(saved(grey, "PNG")) == 100).all()


def test_too_many_pixels_are_refused(monkeypatch):
    monkeypatch.setattr(images, "MAX_PHOTO_PIXELS", 99)
    with pytest.raises(SaccadeError, match="more than 99 pixels"):
        open_photo(sideways((10, 10), "PNG"))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF"])
def test_a_damaged_file_gives_a_picture_none_or_a_clear_error(format):
    whole, random = sideways((64, 64), format).getvalue(), np.random.default_rng(0)
    refused = 0
    for at in random.integers(0, len(whole), 40):
        for data in (whole[:at], whole[:at] + random.bytes(2) + whole[at + 2 :]):
            try:
                pixels = open_photo(io.BytesIO(data))
            except SaccadeError:
                refused += 1
            else:
                assert pixels is None or pixels.shape[2] == 3
    assert refused
