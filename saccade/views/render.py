"""Rendering one view of a picture: of an original on the device, or a preview on the bridge."""

import math
from collections.abc import Mapping

import cv2
import numpy as np

from saccade import pictures, wire
from saccade.pictures import Pixels
from saccade.views import drawing, regions, zoom
from saccade.views.drawing import WHOLE, Box
from saccade.views.interface import ViewSpec
from saccade.views.layout import Tile
from saccade.views.limits import MAX_EDGE, ViewError, limited
from saccade.views.planes import repaint
from saccade.views.steps import run_steps

QUALITY = 80


def decode_picture(picture: bytes) -> Pixels:
    """Decode a picture. Use it only on pictures that Saccade made, or has checked."""
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = cv2.imdecode(np.frombuffer(picture, np.uint8), flags)
    if pixels is None:
        raise ViewError("a stored picture is damaged")
    return pixels


def encode_view(picture: Pixels) -> bytes:
    return pictures.encode(picture, "webp", QUALITY)


def render(
    source: Pixels, view: ViewSpec, request: wire.ViewRequest, most_pixels: float = math.inf
) -> wire.RenderedView:
    """Crop, scale and transform `source`. The result has no picture if a focus was not found."""
    box: Box | None = Box(*request.box) if request.box else WHOLE
    if request.focus and (box := regions.find(source, view.focus)):
        box = zoom.widened(box, view.crop_margin, view.min_crop_frac)
    if box is None:
        return wire.RenderedView(source_px=max(source.shape[:2]))
    picture = drawing.cut(source, box)
    scale = request.long_edge / max(picture.shape[:2])
    if not (view.allow_upscale and box != WHOLE):
        scale = min(scale, 1)
    with limited("the view"):
        picture = drawing.scaled(picture, min(scale, _max_scale(picture, most_pixels)))
    picture = transform(picture, view, request.facts)
    longest = max(picture.shape[:2]) * min(_max_scale(picture, most_pixels), 1)
    picture = pictures.fit(picture, min(int(longest), MAX_EDGE))
    return wire.RenderedView(picture=encode_view(picture), box=box, source_px=max(source.shape[:2]))


def _max_scale(picture: Pixels, most_pixels: float) -> float:
    """The scale at which the picture would have `most_pixels` pixels."""
    return math.sqrt(most_pixels / math.prod(picture.shape[:2]))


def changes_pixels(view: ViewSpec) -> bool:
    identity = "".join(view.pixel_expr.split()) in ("", "rgb(red,green,blue)")
    return bool(view.view_ops) or not identity


def transform(picture: Pixels, view: ViewSpec, facts: Mapping[str, float]) -> Pixels:
    if not changes_pixels(view):
        return picture
    if view.pixel_expr:
        picture = repaint(view.pixel_expr, picture, facts)
    return run_steps("view_ops", view.view_ops, [Tile(picture)], facts)[0]
