"""The tokens that a picture costs."""

import pytest

from cloud_bridge.models.prices import picture_tokens


@pytest.mark.parametrize(
    ("name", "tokens"),
    [
        ("gemini-3.5-flash", 1120),
        ("gpt-5.2", 920),
        ("gpt-5.4-mini", 1490),
        ("claude-haiku-4-5", 1229),
        ("gpt-4o", 1105),
    ],
)
def test_a_720p_picture_costs_what_its_provider_publishes(name, tokens):
    assert picture_tokens(name, 1280, 720) == tokens
