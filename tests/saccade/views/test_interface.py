import pytest

from saccade.errors import SaccadeError
from saccade.skills.folders import load_skill
from saccade.views.interface import read_interface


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
