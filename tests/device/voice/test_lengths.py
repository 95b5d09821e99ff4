"""Lengths of time in words."""

import pytest

from device.voice.lengths import spoken_length


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (0.2, "0 seconds"),
        (1, "1 second"),
        (30, "30 seconds"),
        (59.99999, "1 minute"),
        (72, "1 minute"),
        (90, "90 seconds"),
        (150, "2 minutes and 30 seconds"),
        (308, "5 minutes"),
        (3608, "1 hour"),
        (5400, "90 minutes"),
        (9000, "2 hours and 30 minutes"),
        (34_659, "9 hours and 37 minutes"),
        (129_600, "36 hours"),
        (259_210, "3 days"),
    ],
)
def test_a_length_is_said_naturally_and_never_overstated(seconds, words):
    assert spoken_length(seconds) == words
