from cloud_bridge.core.times import time_in_words
from tests.support import LONDON, MONDAY


def test_a_time_is_said_as_people_say_it():
    said = [
        time_in_words(MONDAY - ago, MONDAY, LONDON) for ago in (300, 7200, 86_400, 3 * 86_400, 9e5)
    ]
    assert said == [
        "5 minutes ago",
        "today at 1:00 PM",
        "yesterday at 3:00 PM",
        "on Friday at 2:00 PM",
        "10 days ago at 4:00 AM",
    ]
