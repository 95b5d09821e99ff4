"""The handler of questions about the time and the date, which are answered from the clock."""

import re
from datetime import datetime, timedelta, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from cloud_bridge.core.intent import Intent
from cloud_bridge.core.times import DAY_S, date_in_words, time_of_day
from cloud_bridge.intents.responses import response
from cloud_bridge.intents.times import LENGTH, LENGTHS, seconds_in
from cloud_bridge.intents.words import Words

_ELSEWHERE = re.compile(
    r"\bin (?!the (?:morning|afternoon|evening)\b|here\b)(\w.*?)(?: right)?(?: now)?$"
)
_DAYS = {"yesterday": -1, "now": 0, "today": 0, "tomorrow": 1}
_OFFSET = re.compile(
    rf"\b(?:(?:in |the )?(?P<length>{LENGTHS}) "
    rf"(?:(?P<way>from|after|before) (?P<day>{'|'.join(_DAYS)})|(?P<ago>ago))"
    rf"|in (?!(?:12|24|twelve|twenty four) hour\b)(?P<ahead>{LENGTHS})"
    r"|(?P<alone>tomorrow|yesterday))\b"
)
# Words which show that the question is about some other time, or that part of it was not parsed.
_OTHER_TIME = re.compile(
    r"\d|\b(?:of$|ago|after|before|next|last|later|earlier|until|since|tomorrow|yesterday|few|several"
    r"|half|quarters?|hundred|thousand|point|bit|while|days|(?<!what )hours?|minutes?|seconds"
    r"|(?<!of the )weeks?|fortnights?|months|years|(?:an?|one) (?:month|year)|christmas|easter"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
)
_OTHER_TENSE = re.compile(r"\b(?:will|was)\b|'ll\b")


def tell_time(intent: Intent, utc: float, zone: tzinfo | None) -> str:
    """The response to a question about the time or the date, here or elsewhere. It blocks.

    If the question is about a moment that it cannot work out, it gives the present, named as such.
    """
    text = Words.of(intent.text).text
    named = [place for place in _zones() if f" {place} " in f" {text} "]
    place = max(named, key=len, default="")
    zone = ZoneInfo(_zones()[place]) if place else zone
    now = datetime.fromtimestamp(utc, zone)
    blanks = {"time": time_of_day(now), "date": date_in_words(now), "place": place[3:].title()}
    offset = _OFFSET.search(text)
    rest = " ".join(_OFFSET.sub("", text, count=1).replace(place, "").split())
    unparsed = _OTHER_TIME.search(rest)
    if not (place or unparsed) and (elsewhere := _ELSEWHERE.search(rest)):
        name = "unknown_place_now" if offset else "unknown_place"
        return response(name, **blanks | {"place": elsewhere[1]})
    if offset or unparsed or _OTHER_TENSE.search(text):
        said = _at_offset(offset, now) if offset and not unparsed else None
        said = said or response("right_now", **blanks)
        said = response("at_place", place=blanks["place"], sentence=said) if place else said
        return said[0].upper() + said[1:]
    if place:
        return response("there", **blanks)
    return response(intent.name if intent.exact else "time_and_date", **blanks)


def _at_offset(offset: re.Match[str], now: datetime) -> str | None:
    """The words for a moment such as "in two hours", or None if it cannot be worked out.

    Whole days go by the calendar and the rest by elapsed time, since a day may have 23 or 25 hours.
    """
    if day := offset["alone"]:
        return response(day, date=date_in_words(now + timedelta(_DAYS[day])))
    days, seconds = _DAYS.get(offset["day"], 0), 0.0
    sign = -1 if offset["ago"] or offset["way"] == "before" else 1
    lengths = [*re.finditer(rf"\b{LENGTH}\b", offset["length"] or offset["ahead"])]
    for length in lengths:
        if "few" in length[0] or (not length["count"] and length[0].endswith("s")):
            return None
        if length["unit"] in ("day", "week") and seconds_in(length) % DAY_S == 0:
            days += sign * int(seconds_in(length) // DAY_S)
        elif offset["day"] in (None, "now"):
            seconds += sign * seconds_in(length)
        else:
            return None  # "two hours before tomorrow"
    try:
        start = now + timedelta(days) if days else now  # adding loses which 1:30 AM it is
        then = datetime.fromtimestamp(start.timestamp() + seconds, now.tzinfo)
    except (OverflowError, ValueError, OSError):
        return None
    tense = "past" if days * DAY_S + seconds < 0 else "future"
    when = re.sub(r"^day ", "the day ", offset[0])
    name = f"{tense}_time" if seconds else f"{tense}_date"
    return response(name, when=when, time=time_of_day(then), date=date_in_words(then))


@cache
def _zones() -> dict[str, str]:
    """The time zone of each city in the tz database, and of each country that has only one."""

    def table(name: str) -> list[list[str]]:
        lines = (files("tzdata") / "zoneinfo" / name).read_text(encoding="utf-8").splitlines()
        return [line.split("\t") for line in lines if not line.startswith("#")]

    rows = table("zone.tab")
    zones = {zone.rpartition("/")[2].replace("_", " "): zone for _, _, zone, *_ in rows}
    for code, country in table("iso3166.tab"):
        if len(own := [row[2] for row in rows if row[0] == code]) == 1:
            zones[country] = own[0]
    return {f"in {Words.of(place).text}": zone for place, zone in zones.items()}
