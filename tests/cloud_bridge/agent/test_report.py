import pytest

from cloud_bridge.agent.report import as_done, as_request
from cloud_bridge.storage.workspace import FileChange


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (None, b"- tea\n", 'I added "tea" to to do.'),
        (b"- tea\n", b"- tea\n- tea\n- jam\n- oil\n", 'I added "tea", "jam" and "oil" to to do.'),
        (b"\xef\xbb\xbf- tea\r\n- jam\r\n", b"- jam\r\n", 'I removed "tea" from to do.'),
        (b"- 1 egg\n", b"- 2 eggs\n", 'I replaced "1 egg" with "2 eggs" in to do.'),
        (b"a\nb\nc\nd\ne\n", b"", "I removed 5 lines from to do."),
        (b"", b"word " * 50, "I added a long line to to do."),
        (b"a\nb\n", b"b\na\n", "I changed to do."),
        (None, b"", "I made the file to do."),
        (b"\xff\xd8", None, "I deleted the file to do."),
    ],
)
def test_the_report_is_the_difference(before, after, said):
    assert as_done([FileChange("lists/to-do.md", before, after)]) == [said]


def test_a_deletion_is_not_lost_among_many_changes():
    changes = [*(FileChange(f"{n}.md", None, b"x") for n in "abcde"), FileChange("tax", b"x", None)]
    assert as_request(changes) == "delete tax, and change a, b and 3 more files"
