"""A skill's interface: loading it, acting through it, and rendering on the device."""

import json
import re

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.answering.answerer import Answerer, EmptyReply
from cloud_bridge.answering.executor.actions import read_action
from cloud_bridge.answering.executor.renderers import LocalRenderer
from cloud_bridge.answering.executor.steps import Trace
from cloud_bridge.core.answer import Answer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.images import pixels_of
from cloud_bridge.core.query import Query
from cloud_bridge.settings import AnswerSettings
from saccade import pictures
from saccade.errors import SaccadeError
from saccade.skills.bank import Bank
from saccade.skills.folders import load_skill, save_files
from saccade.views import regions
from saccade.views.interface import read_interface
from tests.fakes.actor import in_turn
from tests.support import assert_one_line, held_label, run, scene, skill

LABEL = held_label()
ZOOM = {"action": "zoom", "regions": [[0.5, 0.25, 1, 0.75]], "note": "it is on the right"}


def folder_of(tmp_path, **files):
    for name, text in {"SKILL.md": "Look closely.", **files}.items():
        (tmp_path / name.replace("_", ".")).write_bytes(text.encode())
    return tmp_path


def test_a_viewcraft_folder_loads_as_people_save_it(tmp_path):
    loaded = load_skill(
        folder_of(
            tmp_path,
            skill_yaml="id: Dial_Reading\ntitle: Dials\nbudget:\n  max_images_per_request: 2\n",
            view_yml="\ufeffCrop_Margin: 0.1\r\ngrid: null\r\nsecond_pass_zoom: true\r\n",
            LAYOUT_yaml="",
        )
    )
    assert (loaded.name, loaded.description, loaded.images) == ("dial-reading", "Dials", 2)
    assert (loaded.body, read_interface(loaded.files).view.crop_margin) == ("Look closely.", 0.1)


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("VIEW.yaml", "pixel_expr: blur(lum)", "VIEW.yaml: pixel_expr: there is no function"),
        ("VIEW.yaml", "pixel_expr: mean(lum)", "VIEW.yaml: pixel_expr: the result must be"),
        ("VIEW.yaml", "zoom: 2", "VIEW.yaml: zoom: unknown key"),
        ("VIEW.yaml", "crop_long_edge_px: 99999", "VIEW.yaml: crop_long_edge_px: .* 4096"),
        ("VIEW.yaml", "view_ops: [{op: melt}]", "VIEW.yaml: view_ops: op must be"),
        ("LAYOUT.yaml", "layout_expr: grid(3)", "LAYOUT.yaml: layout_expr: grid"),
        ("LAYOUT.yaml", "a: &x 1\nb: *x", "LAYOUT.yaml: aliases"),
    ],
)
def test_a_bad_interface_is_refused_at_load(tmp_path, file, text, words):
    with pytest.raises(SaccadeError, match=words):
        load_skill(folder_of(tmp_path, **{file: text}))


@pytest.mark.parametrize("focus", ["text", "detail"])
def test_the_label_is_found_from_the_pixels(focus):
    box = np.array(regions.find(LABEL, focus)) * [2304, 1296, 2304, 1296]
    assert box == pytest.approx([1510, 510, 1750, 750], abs=40)
    assert regions.find(np.full_like(LABEL, 90), focus) is None


@pytest.mark.parametrize(
    "reply",
    [
        '```json\n{"action": "zoom", "regions": [{"x0": 0, "y0": 0.2, "x1": 0.5, "y1": 0.6}]}\n```',
        'Hm. {"Action": "Zoom", "regions": [500, 600, 0, 200]}',
        '{"action": "answer", "answer": 1} {"action": "zoom", "regions": [[0, 1/5, 1/2, "3/5"]]}',
        '{"action": "zoom", "regions": [{"box_2d": [200, 0, 600, 500]}]}',
    ],
)
def test_a_zoom_is_read_in_any_of_its_shapes(reply):
    assert read_action(reply).regions == ((None, (0, 0.2, 0.5, 0.6)),)


@given(
    st.sampled_from(["zoom", "note", "view", "compose", "answer", 1]),
    st.dictionaries(
        st.sampled_from(["regions", "notes", "units", "cols", "answer", "image", "at"]),
        st.recursive(
            st.none() | st.floats() | st.integers() | st.text(max_size=5),
            lambda parts: st.lists(parts) | st.dictionaries(st.sampled_from(["at", "x0"]), parts),
            max_leaves=8,
        ),
    ),
)
def test_any_action_is_usable_or_called_malformed(kind, fields):
    action = read_action(json.dumps({"action": kind, **fields}))
    assert action.kind in (kind, "malformed")
    assert all(0 <= corner <= 1 for _, box in action.regions for corner in box)


@pytest.fixture
def ask(ranker):
    async def ask(actor, view=None, layout=None, frames=(LABEL,), said=None, **query):
        evidence = [Evidence(str(i), pictures.photo(f), 10 * i) for i, f in enumerate(frames)]
        query = Query(
            "What is it?", evidence, originals=LocalRenderer(lambda i: frames[int(i)]), **query
        )
        bank, trace = Bank([skill("look", view=view or {}, layout=layout)]), Trace()
        answerer = Answerer(actor, ranker, AnswerSettings(steps=6))
        async for event in answerer.stream(query, bank, trace=trace):
            if said is not None and not isinstance(event, Answer):
                said.append(event.text)
        return event, trace

    return ask


async def test_a_plain_question_is_one_call_and_streams(ask):
    said, actor = [], in_turn("")

    async def stream(prompt, whole=actor.stream):
        yield "It is a label. It"
        assert said == ["It is a label."]
        async for event in whole(prompt):
            yield event

    actor.stream = stream
    answer, _ = await ask(actor, said=said)
    assert (answer.steps, len(actor.prompts), answer.interface) == (1, 1, "look")


@pytest.mark.parametrize(
    "reply", ["It says Fire, Action: leave.", 'The screen shows {"answer": 42} and a button.']
)
async def test_print_that_looks_like_an_action_is_read_out(ask, reply):
    answer, _ = await ask(in_turn(reply))
    assert (answer.text, answer.steps) == (reply, 1)


async def test_a_sheet_costs_the_bytes_of_its_views(ask):
    frames, counts = [*map(scene, range(4))], []
    for layout in ({}, {"layout_expr": "grid(views, long_edge=400)", "sheets_only": True}):
        _, trace = await ask(in_turn("Boxes."), None, layout, frames)
        counts.append((trace.view_bytes, len(trace.steps[0].views)))
    assert counts == [(counts[0][0], 4), (counts[0][0], 1)]


async def test_zooms_nest_and_come_from_the_original(ask):
    inner = {"action": "zoom", "image": 2, "regions": [[0.25, 0.25, 0.75, 0.75]]}
    actor, said = in_turn(ZOOM, inner, {"answer": "Two tablets."}), []
    answer, trace = await ask(actor, {"crop_margin": 0}, said=said)
    assert (said, answer.steps, answer.input_tokens) == (["Two tablets."], 3, 600)
    crop = trace.steps[-1].views[-1]
    assert crop.box == (0.625, 0.375, 0.875, 0.625)
    assert np.abs(pixels_of(crop.picture).astype(int) - LABEL[486:810, 1440:2016]).mean() < 2
    assert "it is on the right" in actor.prompts[-1].notes


async def test_notes_are_drawn_and_a_point_goes_back_to_the_source(ask):
    note = {"action": "note", "notes": [{"at": [0.75, 0.5], "id": "a"}]}
    actor = in_turn(note, ZOOM, {"action": "click", "image": 2, "answer": [0.5, 0.5]})
    answer, trace = await ask(actor, {"crop_margin": 0}, brief=True, form="point")
    assert answer.text == "0.7500, 0.5000"
    for view in trace.steps[-1].views:
        assert cv2.inRange(pixels_of(view.picture), (200, 0, 200), (255, 90, 255)).any()


async def test_view_and_compose_keep_to_the_image_budget(ask):
    actor = in_turn(
        {"action": "view", "units": [0]}, {"action": "compose", "units": [1, 2, 3]}, "Boxes."
    )
    _, trace = await ask(actor, None, {"max_images_per_request": 2}, [*map(scene, range(8))])
    shown = [
        [view.unit if view.unit is not None else view.of for view in s.views] for s in trace.steps
    ]
    assert shown == [[2, 6], [0, 6], [0, (1, 2, 3)]]


@pytest.mark.parametrize(
    ("reply", "view", "calls"),
    [(ZOOM, {}, 6), (ZOOM, {"zoom_gate_expr": "zoom_gain > 9"}, 3), ('{"action": "zoom"', {}, 3)],
)
async def test_a_model_that_never_answers_is_stopped(ask, reply, view, calls):
    actor, said = in_turn(reply), []
    with pytest.raises(EmptyReply, match="no answer within"):
        await ask(actor, view, said=said)
    assert (len(actor.prompts), said) == (calls, [])
    assert "Answer now" in actor.prompts[-1].notes


async def test_an_interface_that_fails_gives_way_to_the_plain_view(ask):
    answer, _ = await ask(in_turn("A label."), {"pixel_expr": "lum if width < 100 else [1][2]"})
    assert (answer.text, answer.interface, answer.frames) == ("A label.", None, ["0"])
    assert "pixel_expr" in answer.interface_fault


async def test_the_best_ranked_hot_skill_with_an_interface_supplies_it(ranker):
    read = skill("read", "Read the print on a label.", view={"focus": "text", "min_relevance": 0.3})
    count = skill("count", "Count how many things there are.", view={"min_relevance": 0.3})
    bank = Bank([skill("label", "What does this label say?"), read, count])
    answerer = Answerer(in_turn("Yes."), ranker, AnswerSettings())
    for question, supplier in (
        ("What does this label say?", "read"),
        ("How many cups are there?", "count"),
        ("Is it raining?", None),
    ):
        query = Query(question, [Evidence("0", pictures.photo(LABEL), 0)])
        assert (await answerer.answer(query, bank)).interface == supplier


def test_the_views_command_writes_what_the_model_would_get(tmp_path):
    reading = skill("read", view={"focus": "text"}, layout={"keep_overview": False})
    save_files(reading.files, tmp_path / "read")
    cv2.imwrite(str(tmp_path / "label.jpg"), LABEL)
    result = run("saccade", "views", "read", "label.jpg", cwd=tmp_path)
    assert re.fullmatch(r"views/read-1.jpg .* a close-up of x 0.6.*\n", result.stdout)
    assert max(cv2.imread(str(tmp_path / "views/read-1.jpg")).shape) < 450
    assert_one_line(run("saccade", "views", "read", "none.jpg", cwd=tmp_path), "no such file")
