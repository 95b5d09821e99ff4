"""Scanned receipts with their true words, and photos of them as a wearer would hold them up."""

import json
import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from saccade import pictures
from saccade.errors import SaccadeError
from saccade.files import require_file
from saccade.pictures import Pixels
from saccade.video import read_video

WIDTH, HEIGHT = 2304, 1296
_MAX_TILT_DEGREES = 4
_MAX_ROOMS = 60
_WORD = re.compile(r"[^\W_]+(?:(?<=\d)[.,](?=\d)[^\W_]+)*")
_AMOUNT = re.compile(r"\d[\d,]*(?:\.\d+)?")


@dataclass(frozen=True)
class ScannedReceipt:
    """A scan with its true `text` and `total`, and the `rooms` that it may be held up in.

    `total_top` is the first row of the scan's pixels that shows the total's amount.
    """

    name: str
    scan: Path
    text: str
    total: str
    total_top: int
    rooms: Sequence[Pixels] = field(repr=False, compare=False)


def load_receipts(folder: Path, rooms_video: Path) -> list[ScannedReceipt]:
    """Load a folder in the format of ICDAR 2019 SROIE, in the order of the names.

    It has the scans, their transcripts in `lines/`, and their totals in `questions.jsonl`.
    """
    require_file(folder / "questions.jsonl")
    frames = zip(range(_MAX_ROOMS), read_video(rooms_video, fps=2), strict=False)
    rooms = [pictures.fit(frame.original(), 640) for _, frame in frames]
    questions = map(json.loads, (folder / "questions.jsonl").read_text().splitlines())
    totals = {each["image"]: each["answer"] for each in questions if each["field"] == "total"}
    return [_receipt(folder / name, totals[name], rooms) for name in sorted(totals)]


def _receipt(scan: Path, total: str, rooms: Sequence[Pixels]) -> ScannedReceipt:
    transcript = scan.parent / "lines" / f"{scan.stem}.csv"
    require_file(transcript)
    rows = [row.split(",", 8) for row in transcript.read_text().splitlines() if row]
    tops = [min(map(int, row[1:8:2])) for row in rows if _amounts(total) & _amounts(row[8])]
    if not tops:
        raise SaccadeError(f"{transcript} does not have the total, {total}")
    return ScannedReceipt(
        scan.stem, scan, "\n".join(row[8] for row in rows), total, min(tops), rooms
    )


def _amounts(text: str) -> set[str]:
    return {amount.replace(",", "") for amount in _AMOUNT.findall(text)}


def hold_up(
    receipt: ScannedReceipt, quarter_turns: int, seed: int, cut_off_total: bool = False
) -> Pixels:
    """Put the receipt somewhere in a photo of a room, turned clockwise and slightly tilted.

    Its length is 60% to 80% of the photo's height, whichever way it is turned. With
    `cut_off_total` it runs off the photo just before the total's amount first appears.
    """
    rng = random.Random(f"{receipt.name} {seed}")
    photo = cv2.resize(rng.choice(receipt.rooms), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    if (scan := cv2.imread(str(receipt.scan))) is None:
        raise SaccadeError(f"{receipt.scan} is not a picture")
    paper = pictures.fit(scan, int(HEIGHT * rng.uniform(0.6, 0.8)))
    height, width = paper.shape[:2]
    degrees = 90 * quarter_turns + rng.uniform(-_MAX_TILT_DEGREES, _MAX_TILT_DEGREES)
    placing = np.array(cv2.getRotationMatrix2D((0, 0), -degrees, 1))
    corners = np.array([(0, 0), (width, 0), (0, height), (width, height)]) @ placing[:, :2].T
    lowest, highest = -corners.min(axis=0), (WIDTH, HEIGHT) - corners.max(axis=0)
    placing[:, 2] = [rng.uniform(*limits) for limits in zip(lowest, highest, strict=True)]
    if cut_off_total:
        top = receipt.total_top * height / len(scan) - 1  # interpolation spreads it by a pixel
        ends = np.array([(0, top), (width, top)]) @ placing[:, :2].T
        axis, edge, nearest = _EDGE_BELOW_RECEIPT[quarter_turns % 4]
        placing[axis, 2] = edge - nearest(ends[:, axis])
    return cv2.warpAffine(
        paper, placing, (WIDTH, HEIGHT), photo, cv2.INTER_CUBIC, cv2.BORDER_TRANSPARENT
    )


_EDGE_BELOW_RECEIPT = ((1, HEIGHT, np.min), (0, 0, np.max), (1, 0, np.max), (0, WIDTH, np.min))


def words_of(text: str) -> list[str]:
    """Split at spaces and punctuation, in lower case. A number such as 9.00 is one word."""
    return _WORD.findall(text.casefold())


def share_of_words(truth: str, said: str) -> float:
    """The share of the true words that were said, in any order, counting each repeat."""
    wanted = Counter(words_of(truth))
    return (wanted & Counter(words_of(said))).total() / max(wanted.total(), 1)
