"""What the model is told of its views and its actions."""

from dataclasses import replace

from cloud_bridge.answering.executor.sources import View
from cloud_bridge.answering.executor.state import ViewState
from cloud_bridge.core.images import size_of, to_jpeg
from cloud_bridge.core.prompt import Picture, Prompt
from cloud_bridge.core.query import Query
from saccade.preview import LONG_EDGE

_ACTIONS = """\
If the pictures are not enough, reply with nothing but one of these. Places run from 0 to 1 \
within the numbered image. Add "note" to keep a thought for your next step.
{"action": "zoom", "image": 1, "regions": [[x0, y0, x1, y1]]} cuts up to {max_crops} close-ups.
{"action": "note", "notes": [{"image": 1, "at": [x, y], "text": "cup"}]} marks places, as for \
counting."""
_POOL_ACTIONS = """
{"action": "view", "units": [0]} shows more of the {pool_size} units, which are numbered from 0.
{"action": "compose", "units": [0, 1], "cols": 2} puts units on one sheet."""
_ANSWER = '{"action": "answer", "answer": "..."}'
_HOW_TO_ANSWER = {
    True: "Otherwise just answer, in plain speech and not in JSON.",
    False: f"To answer, reply with the answer alone, or with {_ANSWER}.",
}
LAST_STEP = "No more actions can be taken. Answer now."
MALFORMED = "Your last reply was not a usable action. Give one whole JSON object, or the answer."


def caption(desk: ViewState, number: int, view: View) -> str:
    pool = desk.sources.pool
    if view.unit is None:
        moments = ", ".join(dict.fromkeys(pool[unit].moment for unit in view.of))
        return f"Image {number}, a sheet of pictures ({moments}):"
    unit = f", unit {view.unit}" if len(pool) > 1 else ""
    part = ", a close-up of x {0:.2f} to {2:.2f} and y {1:.2f} to {3:.2f}".format(*view.box)
    return f"Image {number}{unit}{part * (view.kind == 'crop')}. {pool[view.unit].caption}"


def with_views(plain: Prompt, desk: ViewState, query: Query, acts: bool, coarse: bool) -> Prompt:
    """A model that is given no instructions is given no contracts either. It blocks."""
    layout, count = desk.interface.layout, len(desk.sources.pool)
    pictures = [
        Picture(
            caption(desk, number, view),
            to_jpeg(view.picture),
            coarse and view.kind == "overview" and max(size_of(view.picture)) <= LONG_EDGE,
        )
        for number, view in enumerate(desk.shown, 1)
    ]
    sections = [layout.view_contract]
    if acts:
        sections += [layout.protocol_contract, _ACTIONS + _POOL_ACTIONS * (count > 1)]
        sections += [_HOW_TO_ANSWER[query.spoken]]
    text = "\n\n".join(filter(None, [*sections, layout.answer_contract]))
    blanks = {
        "n_images": len(pictures),
        "image_lines": "\n".join(picture.caption for picture in pictures),
        "ans_header": "To answer:",
        "ans_example": _ANSWER,
        "pool_size": count,
        "max_crops": desk.interface.view.max_crops_per_step,
    }
    for name, value in blanks.items():
        text = text.replace(f"{{{name}}}", str(value)) if len(text) < 100_000 else text
    if plain.instructions and text:
        plain = replace(plain, instructions=f"{plain.instructions.rstrip()}\n\n# Views\n\n{text}")
    return replace(plain, pictures=pictures[::-1])
