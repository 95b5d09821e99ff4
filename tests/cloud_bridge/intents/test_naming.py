import pytest

from cloud_bridge.intents.naming import name_given


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("Remember this is the oat milk.", "the oat milk"),
        ("Remember that these are Anna's tablets, please.", "Anna's tablets"),
        ("Remember this as decaf.", "decaf"),
        ("Remember this one is called Dr. Pepper.", "Dr. Pepper"),
        ("Remember this, it's the oat milk.", "the oat milk"),
        ("Remember this tin is the chickpeas, they go in the curry.", "the chickpeas"),
        ("Remember this tin is heavy.", None),
        ("Remember this is where I parked.", None),
        ("Remember this is not mine.", None),
        ("Remember it's my birthday on Friday.", None),
        ("Remember that I like oat milk.", None),
        ("Remember this is.", None),
    ],
)
def test_only_a_fact_that_presents_a_thing_names_it(meant, words, name):
    intent = meant(words)
    assert intent.kind == "remember"
    assert name_given(intent.text) == name
