"""A small task for `saccade evolve`."""

import json

import cv2

from tests.support import scene


def write_task(folder, count=5, picture=lambda n: scene(n, (64, 48)), task="", **every):
    rows = []
    for n in range(count):
        cv2.imwrite(str(folder / f"{n}.jpg"), picture(n))
        row = {"id": n, "question": "What dose?", "images": [f"{n}.jpg"], "answer": "two tablets"}
        rows.append(row | {"group_key": f"g{n}"} | {k: v(n) for k, v in every.items()})
    (folder / "data.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    (folder / "task.yaml").write_text(f"data: data.jsonl\n{task}")
    return folder / "task.yaml"
