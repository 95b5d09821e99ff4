"""Properties of paths, spreadsheets and undoing."""

import csv
import io
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.agent.spreadsheets import without_formulas
from cloud_bridge.storage.workspace import FileChange
from saccade.errors import SaccadeError
from saccade.folder import Folder, relative_name

PIECES = st.sampled_from(["..", ".", "/", "\\", "a", "~", " ", "link", "C:", "\0", "\ud800"])


@given(st.lists(PIECES, max_size=8).map("".join))
def test_a_path_is_refused_or_stays_inside(tmp_path_factory, typed):
    root = tmp_path_factory.mktemp("folder")
    (root / "link").symlink_to(root.parent)
    with suppress(SaccadeError):
        assert Folder(root).path(typed).resolve().is_relative_to(root)


@given(st.text())
def test_any_name_is_refused_or_has_no_step_up(typed):
    with suppress(SaccadeError):
        assert ".." not in relative_name(typed).split("/")


@given(st.lists(st.sampled_from(["stays", "added", "removed", "owner's"]), max_size=12))
def test_undoing_keeps_what_the_owner_has_added_since(fates):
    def file(*kinds):
        return b"".join(b"line %d\n" % n for n, fate in enumerate(fates) if fate in kinds)

    undo = FileChange("list", file("stays", "added"), file("stays", "removed"))
    undone = undo.onto(file("stays", "added", "owner's")).after
    assert sorted(undone.split(b"\n")) == sorted(file("stays", "removed", "owner's").split(b"\n"))
    owners = file("owner's").splitlines(True)
    assert b"".join(x for x in undone.splitlines(True) if x not in owners) == undo.after


@given(st.lists(st.lists(st.text('=@a,;" \n'), min_size=2, max_size=2)), st.sampled_from(",;\t"))
def test_no_cell_is_left_a_formula_and_no_other_changes(rows, separator):
    csv.writer(typed := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(
        [["a", "b"], *rows]
    )
    _, *kept = csv.reader(io.StringIO(without_formulas(typed.getvalue(), ())), delimiter=separator)
    assert kept == [["'" * c.lstrip().startswith(("=", "@")) + c for c in row] for row in rows]
