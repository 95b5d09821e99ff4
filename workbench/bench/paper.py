"""VisualClaw's main table: its four sets and its arms, beside the figures that it gives."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from cloud_bridge.settings import BridgeSettings
from saccade.errors import SaccadeError
from workbench.eval.plan import EvalPlan
from workbench.experiment.arms import Arm, Learning
from workbench.experiment.frames import FramePolicy
from workbench.tables import show_table

ARMS = [
    *(Arm(FramePolicy("gate"), learning) for learning in get_args(Learning)),
    Arm(FramePolicy("uniform", 8), "plain"),
]
_PUBLISHED = ("gate plain", "uniform-8 plain", "gate guide")


@dataclass(frozen=True)
class Dataset:
    """One of the paper's question sets: its file, and which of its questions are used.

    `published` has the paper's accuracy with Gemini 3 Flash, in three of the arms.
    """

    file: str
    count: int
    published: tuple[float, float, float]
    where: Mapping[str, set[str]] = field(default_factory=dict)


DATASETS = {
    "egoschema": Dataset("questions.json", 500, (0.526, 0.606, 0.684)),
    "videomme": Dataset("*.parquet", 900, (0.6033, 0.6144, 0.6422), {"duration": {"long"}}),
    "egoplan": Dataset("*.json", 923, (0.2462, 0.3796, 0.2885), {"video_source": {"ego4d"}}),
    "nextqa": Dataset("val.csv", 1000, (0.727, 0.777, 0.745)),
}


def plans(root: Path, bridge: BridgeSettings, limit: int | None) -> Iterator[tuple[str, EvalPlan]]:
    present = [name for name in DATASETS if (root / name).is_dir()]
    if not present:
        raise SaccadeError(f"{root} has none of the folders {', '.join(DATASETS)}")
    for name in present:
        each, media = DATASETS[name], root / name
        files = [path for path in media.glob(each.file) if path.name[0] != "."]
        if len(files) != 1:
            raise SaccadeError(f"{media} must hold one file of questions named {each.file}")
        count = min(each.count, limit or each.count)
        plan = EvalPlan(files[0], media, arms=ARMS, bridge=bridge, where=each.where, limit=count)
        yield name, plan


def show(reports: Mapping[str, Mapping[str, Any]]) -> None:
    rows: dict[str, dict[str, float]] = {}
    for name, report in reports.items():
        for row in report["settings"]:
            rows.setdefault(row["name"], {})[name] = row["accuracy"]
    for name in reports:
        for arm, accuracy in zip(_PUBLISHED, DATASETS[name].published, strict=True):
            rows.setdefault(f"the paper's {arm}", {})[name] = accuracy
    title = "Accuracy; the paper's is with Gemini 3 Flash"
    show_table(title, rows, {name: (name, ".1%") for name in reports})
