"""The questions of the perception benchmark, each with its picture or video and its truth."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from saccade.errors import SaccadeError
from saccade.files import read_text
from saccade.pictures import Pixels
from saccade.video import duration, read_range
from workbench.bench.perception.receipts import hold_up, load_receipts
from workbench.media import require_photo

SETS = ("receipts", "pages", "photos", "barcodes", "things", "episodic")
THINGS = Path(__file__).with_name("things.jsonl")

_ORDINARY = (
    "What's in front of me?",
    "What room am I in?",
    "What colour is the thing in front of me?",
    "What am I looking at?",
    "What am I doing?",
    "What is this?",
    "Am I indoors or outdoors?",
)
_FRAMES_A_CLIP = 4
_SEED = 7


@dataclass(frozen=True)
class Case:
    """A question about a `photo` or about all of a `video`, which counts towards one `figure`.

    The `baseline` is slow, so it is not asked about a receipt at every rotation.
    """

    figure: str
    name: str
    question: str
    truth: str = ""
    photo: Callable[[], Pixels] | None = None
    video: Path | None = None
    baseline: bool = True


def load_cases(data: Path, name: str, held_out: bool) -> list[Case]:
    """One set's cases. `held_out` leaves out the receipts and barcodes that were tuned on."""
    places = slice(1, None, 2) if held_out else slice(None)
    match name:
        case "receipts":
            return [*_receipts(data, places)]
        case "pages":
            pages = _pictures(data / "pages")
            return [
                Case("pages", p.stem, "Read this.", "", partial(require_photo, p)) for p in pages
            ]
        case "photos":
            return [*_photos(data / "photos"), *_ordinary(data / "video")]
        case "barcodes":
            return [*map(_barcode, _pictures(data / "barcodes")[places])]
        case "things":
            return [
                _thing(data / "video", row) for row in _rows(THINGS, "video", "thing", "present")
            ]
    folder = data / "videoqa" / "episodic"
    return [
        Case("episodic", row["video"], row["question"], row["answer"], video=folder / row["video"])
        for row in _rows(folder / "questions.jsonl", "video", "question", "answer")
    ]


def _receipts(data: Path, places: slice) -> Iterator[Case]:
    receipts = load_receipts(data / "receipts", _head_worn(data / "video")[0])
    for place, receipt in enumerate(receipts[places]):
        for turns in range(4):
            name, baseline = f"{receipt.name} at {90 * turns}", turns == place % 4
            whole = partial(hold_up, receipt, turns, _SEED + turns)
            cut = partial(whole, cut_off_total=True)
            for figure, question, truth, photo in (
                (f"words, turned {90 * turns}", "Read this.", receipt.text, whole),
                ("totals", "What's the total?", receipt.total, whole),
                ("cut totals", "What's the total?", receipt.total, cut),
            ):
                yield Case(figure, name, question, truth, photo, baseline=baseline)


def _photos(folder: Path) -> Iterator[Case]:
    for row in _rows(folder / "questions.jsonl", "image", "question", "answer"):
        figure = "unanswerable" if row["answer"] == "unanswerable" else "answerable"
        photo = partial(require_photo, folder / row["image"])
        yield Case(figure, row["image"], row["question"], row["answer"], photo)


def _ordinary(folder: Path) -> Iterator[Case]:
    """Frames at even steps, which no gate has chosen for their sharpness."""
    for clip, video in enumerate(_head_worn(folder)):
        for step in range(_FRAMES_A_CLIP):
            at = round((duration(video) or 0) * (step + 0.5) / _FRAMES_A_CLIP)
            question = _ORDINARY[(clip * _FRAMES_A_CLIP + step) % len(_ORDINARY)]
            yield Case(
                "ordinary", f"{video.stem} at {at}", question, "", partial(_frame, video, at)
            )


def _frame(video: Path, seconds: int) -> Pixels:
    return [*read_range(video, 4, 1000 * seconds, 1000 * seconds, 1000)][-1].original()


def _barcode(path: Path) -> Case:
    code, photo = path.stem.partition("_")[0], partial(require_photo, path)
    return Case("barcodes", path.stem, "What product is this?", code, photo)


def _thing(folder: Path, row: dict[str, Any]) -> Case:
    figure, question = (
        "present" if row["present"] else "absent",
        f"Where did I leave my {row['thing']}?",
    )
    video = folder / f"{row['video']}.mp4"
    return Case(figure, f"{row['thing']} in {video.stem}", question, video=video)


def _head_worn(folder: Path) -> list[Path]:
    videos = sorted(path for path in folder.glob("[!.]*.mp4") if not path.name.startswith("fixed"))
    if not videos:
        raise SaccadeError(f"{folder} has no .mp4 files")
    return videos


def _pictures(folder: Path) -> list[Path]:
    if not (found := sorted(folder.glob("[!.]*.jpg"))):
        raise SaccadeError(f"{folder} has no .jpg files")
    return found


def _rows(path: Path, *keys: str) -> list[dict[str, Any]]:
    lines = [line for line in read_text(path, 10**7).splitlines() if line.strip()]
    try:
        return [{key: row[key] for key in keys} for row in map(json.loads, lines)]
    except (ValueError, KeyError, TypeError) as error:
        raise SaccadeError(f"each line of {path} must be JSON with {', '.join(keys)}") from error
