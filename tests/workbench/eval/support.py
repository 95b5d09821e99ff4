"""Small question files in the published formats, and a video that they are about."""

import csv
import io
import json

from tests.scenes import photo

OPTIONS = ["cup", "tap, open", "None", "4", "pan"]
HEADER = ["video", "frame_count", "question", "answer", "qid", "type", *(f"a{i}" for i in range(5))]
MME = {
    "question_id": "1-1",
    "question": "What?",
    "answer": "B",
    "options": ["A. cup", "B. tap, open"],
}
EGOPLAN = {
    "sample_id": 7,
    "video_id": "v",
    "question": "What?",
    "current_observation_frame": 25,
    "task_progress_metadata": [{"narration_text": "take cup", "start_frame": 10, "stop_frame": 20}],
    "golden_choice_idx": "B",
    **{f"choice_{letter}": text for letter, text in zip("abcd", OPTIONS, strict=False)},
}


def place(number):
    return photo(("coffee", "astronaut", "rocket")[number], (160, 120))


def nextqa(folder, rows, separator=",", **more):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerows(
        [more.get("header", HEADER), *([v, 9, q, a, n, "CW", *OPTIONS] for v, q, a, n in rows)]
    )
    path = folder / "val.csv"
    path.write_text(more.get("before", "") + text.getvalue() + more.get("after", ""))
    return path


def write_json(path, content):
    path.write_text(json.dumps(content))
    return path
