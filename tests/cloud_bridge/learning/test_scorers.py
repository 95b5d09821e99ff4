import pytest

from cloud_bridge.learning.scorers import chosen_option, gist


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        *[
            (form, 1)
            for form in ("B", "b.", "(B)", "Answer: B", "B. open the tap", "Open the tap.")
        ],
        ("A person is there, so the answer is C.", 2),
        ("A cup.", None),
        ("Either (A) or (B)", None),
        ("E", None),
        ("", None),
    ],
)
def test_the_chosen_option(reply, choice):
    assert chosen_option(reply, ["take cup", "open the tap", "wash up"]) == choice


@pytest.mark.parametrize(
    ("reply", "reference", "same"),
    [
        ("That is a carton of oat milk.", "it's oat milk", True),
        ("That is soy milk.", "it's oat milk", False),
        ("It is not oat milk.", "it's oat milk", False),
        ("I count 3 apples.", "there are three", True),
        ("The price is 4.50.", "the price is 4.05", False),
    ],
)
def test_a_spoken_answer_is_scored_by_its_gist(reply, reference, same):
    assert gist(reply, reference) is same
