"""Reading barcodes, and finding their bars."""

import cv2
import numpy as np
import pytest
import zxingcpp
from zxingcpp import BarcodeFormat

from cloud_bridge.perception.barcodes import MAX_TEXT_CHARS, Barcode, locate, scan

CODE = "4006381333931"
PRODUCT = Barcode("product", CODE)


def printed(text=CODE, format=BarcodeFormat.EAN13, module_px=3):
    return np.array(zxingcpp.create_barcode(text, format).to_image(scale=module_px))


def photo(label, degrees=0, blur_px=0.5, size=(480, 400), at=(0.5, 0.5)):
    """The label on white, turned about its centre and put `at` these fractions of the picture."""
    centre = np.array(label.shape[::-1]) / 2
    move = cv2.getRotationMatrix2D(centre, degrees, 1)
    move[:, 2] += np.multiply(size, at) - centre
    grey = cv2.GaussianBlur(cv2.warpAffine(label, move, size, borderValue=255), (0, 0), blur_px)
    noise = np.random.default_rng(0).normal(0, 2, grey.shape)
    return cv2.cvtColor((grey * 0.7 + 40 + noise).astype(np.uint8), cv2.COLOR_GRAY2BGR)


def test_a_clear_code_is_read_by_the_quick_pass():
    assert scan(photo(printed())) == [PRODUCT]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "format", "number"),
    [
        ("04252614", BarcodeFormat.UPCE, "0042100005264"),
        ("042100005264", BarcodeFormat.UPCA, "0042100005264"),
        ("0042100005264", BarcodeFormat.EAN13, "0042100005264"),
        ("96385074", BarcodeFormat.EAN8, "96385074"),
    ],
)
def test_a_product_has_one_number_however_it_is_printed_or_held(text, format, number):
    for degrees, thorough in ((0, False), (90, False), (180, False), (225, True)):
        assert scan(photo(printed(text, format), degrees), thorough) == [Barcode("product", number)]


@pytest.mark.slow
def test_a_qr_code_gives_one_short_line_of_text():
    def read(text):
        return scan(photo(printed(text, BarcodeFormat.QRCode)))

    assert read("Café\nopen\x1b late") == [Barcode("qr", "Café open late")]
    assert read("a" * 600) == [Barcode("qr", "a" * MAX_TEXT_CHARS)]
    assert read(" \n ") == []


@pytest.mark.slow
def test_a_products_code_comes_first_and_then_the_nearest_to_the_centre():
    near, far = printed("near", BarcodeFormat.DataMatrix, 5), printed("far", BarcodeFormat.QRCode)
    labels = {(0.2, 0.2): printed(), (0.5, 0.5): near, (0.7, 0.7): far}
    picture = np.min([photo(each, size=(900, 700), at=at) for at, each in labels.items()], axis=0)
    assert scan(picture) == [PRODUCT, Barcode("other", "near"), Barcode("qr", "far")]


def around_a_bottle(label):
    across = np.linspace(-0.9, 0.9, label.shape[1])
    columns = (np.arcsin(across) / np.arcsin(0.9) + 1) / 2 * (label.shape[1] - 1)
    return label[:, columns.round().astype(int)]


def with_no_margins(label):
    bars = np.flatnonzero(label[10] == 0)
    return np.pad(label[:, bars[0] - 7 : bars[-1] + 8], 40)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("label", "degrees", "blur_px"),
    [
        (printed()[:60], 40, 0.5),
        (printed(), 0, 2.2),
        (printed(), 180, 2.2),
        (around_a_bottle(printed(module_px=4))[:60], 30, 0.5),
        (with_no_margins(printed()), 0, 0.5),
    ],
    ids=["slanted", "blurred", "blurred upside down", "bent", "no margins"],
)
def test_the_thorough_pass_reads_what_the_quick_one_cannot(label, degrees, blur_px):
    picture = photo(label, degrees, blur_px)
    assert (scan(picture), scan(picture, thorough=True)) == ([], [PRODUCT])


@pytest.mark.slow
def test_a_spoilt_code_is_read_rightly_or_not_at_all():
    random = np.random.default_rng(1)
    for _ in range(3):
        label = printed("".join(map(str, random.integers(0, 10, 12))))
        (code,) = scan(photo(label))
        blurred = photo(label, random.uniform(0, 360), random.uniform(2, 4))
        assert scan(blurred, thorough=True) in ([], [code])
        assert scan(photo(label[:, : random.integers(170, 270)]), thorough=True) == []


@pytest.mark.slow
def test_half_of_a_code_is_not_taken_for_a_short_one():
    assert scan(photo(printed("14252611", BarcodeFormat.UPCE)), thorough=True) == []


@pytest.mark.slow
def test_stripes_and_noise_are_no_code():
    stripes = np.tile(np.repeat(np.uint8([0, 255, 0, 255]), [9, 6, 3, 3]), (150, 15))
    noise = np.random.default_rng(2).integers(0, 256, (300, 300), np.uint8)
    assert scan(photo(stripes), thorough=True) == scan(photo(noise), thorough=True) == []


@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 300, 3), (300, 2, 3), (40, 40)])
def test_a_blank_picture_of_any_shape_has_no_code(shape):
    blank = np.zeros(shape, np.uint8)
    assert (scan(blank, thorough=True), locate(blank)) == ([], None)


@pytest.mark.slow
def test_a_small_code_is_located_for_a_crop_of_the_original():
    original = photo(printed(module_px=2), 20, size=(3200, 2400), at=(0.7, 0.3))
    small = cv2.resize(original, (1280, 960), interpolation=cv2.INTER_AREA)
    assert scan(small) == []
    box = locate(small)
    assert box.area < 0.1
    left, top, right, bottom = np.multiply(box, (3200, 2400) * 2).astype(int)
    assert scan(original[top:bottom, left:right], thorough=True) == [PRODUCT]
