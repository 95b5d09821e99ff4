"""The grammar of commands for the glasses, such as "louder" or "stop watching"."""

import re

from rapidfuzz import fuzz

from cloud_bridge.core.times import Moment
from cloud_bridge.core.words import WAKE_WORD
from cloud_bridge.intents.times import LENGTH, plain, seconds_in
from saccade import wire
from saccade.errors import SaccadeError

MAX_ERASED_S = 7 * 86_400
_ALIKE = 80

_BEFORE = (
    rf"(?:(?:{WAKE_WORD}|ok(?:ay)?|please|sorry|oh|u[mh]|now|no"
    r"|(?:can|could|would) you|i (?:want|need) you to) )*"
)
_AFTER = rf"(?: (?:{WAKE_WORD}|please|thanks|thank you|now|for now|again|a bit|a little))*"
_SPEAK = r"(?:(?:speak|talk|be|go) )?(?:a (?:bit|little) |even |much )?"
_CAMERA = r"(?:the |your |my )?camera"
_PHRASES: dict[str, str] = {
    "stop": r"stop(?: stop)*(?: it| that| talking| reading)?|(?:be )?quiet|shut up|cancel"
    r"|never ?mind|(?:that's )?enough|thanks|thank you(?: very much)?|ok(?:ay)?|that's all",
    "repeat": r"repeat(?: that| it| the (?:last )?answer)?|say (?:that |it )?again"
    r"|what did you (?:just )?say|pardon",
    "louder": rf"{_SPEAK}louder|speak up|volume up|turn (?:it|the volume) up|turn up the volume",
    "quieter": rf"{_SPEAK}(?:quieter|softer)|volume down|turn (?:it|the volume) down"
    r"|turn down the volume|too loud",
    "slower": rf"{_SPEAK}(?:slower|(?:more )?slowly)|slow down|too fast",
    "faster": rf"{_SPEAK}(?:faster|quicker|more quickly)|speed up|too slow",
    "usage": r"how much (?:mobile |cellular )?data (?:(?:have|did) (?:i|you|we) used?|is left"
    r"|(?:do i have|have i(?: got)?) left)(?: today| so far)*|(?:what(?:'s| is) my )?data usage",
    "pause": rf"(?:(?:stop|pause) (?:the )?(?:watching|looking|recording|filming|{_CAMERA})"
    rf"|stopwatching|(?:turn|switch) (?:off {_CAMERA}|{_CAMERA} off)|camera off)(?: .*)?",
    "watch": rf"(?:start|resume) (?:watching|looking|recording|filming|{_CAMERA})"
    rf"|(?:turn|switch) (?:on {_CAMERA}|{_CAMERA} (?:back )?on)|camera on",
}
_COMMANDS = {action: re.compile(f"{_BEFORE}(?:{p}){_AFTER}") for action, p in _PHRASES.items()}
_FORGET = rf"{_BEFORE}(?:(?P<pause>(?:stop|pause|turn|switch) .*) and )?(?:forg[eo]t|erase|delete) "
_ERASE = re.compile(
    rf"{_FORGET}(?:about |(?:everything|what you (?:saw|heard)) (?:from|in) )?"
    rf"(?:the )?(?:last|past) {LENGTH}{_AFTER}(?: and (?P<then>.*))?"
)
_SOME_TIME = re.compile(
    rf"{_FORGET}(?!that |what i |about (?:my|that) ).*\b(?:last|past|everything|today|yesterday"
    r"|morning|afternoon|evening|minutes?|hours?)\b"
)


def _bare(transcript: str) -> str:
    return plain(re.sub(r"(?!(?<=\d)\.\d)[^\w'\u2019]", " ", transcript))


def parse_command(
    transcript: str, question: wire.Question, asked: Moment
) -> wire.DeviceCommand | None:
    text = _bare(transcript)
    if match := _ERASE.fullmatch(text):
        if (seconds := seconds_in(match)) > MAX_ERASED_S:
            raise SaccadeError("the time range is too long", "I can forget up to a week at a time.")
        at = question.at
        erasure = wire.Erasure(
            id=question.id,
            at=at,
            spans=[wire.BootSpan(boot=at.boot, start=at.t - seconds, end=at.t)],
            utc=(asked.utc - seconds, asked.utc) if asked.certain else None,
        )
        pauses = _COMMANDS["pause"].fullmatch(match["pause"] or match["then"] or "")
        return wire.DeviceCommand(action="pause" if pauses else "erase", erasure=erasure)
    if _SOME_TIME.match(text):  # a model would only say that it had
        raise SaccadeError(
            "no length of time was heard",
            'I have erased nothing. Say, for example, "forget the last ten minutes".',
        )
    actions = (action for action, phrase in _COMMANDS.items() if phrase.fullmatch(text))
    return next((wire.DeviceCommand(action=action) for action in actions), None)


def is_echo(transcript: str, ask: wire.Ask) -> bool:
    """Whether a turn is only what the glasses had just said, heard through a slow speaker."""
    heard, said = _bare(transcript), _bare(ask.overlaps)
    if not said or _COMMANDS["pause"].fullmatch(heard):
        return False
    if ask.question.follow_up and fuzz.ratio(heard, said[-len(heard) :]) >= _ALIKE:
        return True
    return 3 <= len(heard.split()) <= len(said.split()) and fuzz.partial_ratio(heard, said) >= 90
