"""The filter that keeps a model's reasoning, and its other tagged text, out of an answer."""

import re
from dataclasses import dataclass

_REASONING = (
    r"(?:\w{1,12}:)?(?:think(?:ing)?|thoughts?|reason(?:ing)?|reflection|scratch_?pad|analysis"
    r"|(?:inner|internal)_monologue)"
)
_TOOL = r"(?:tool_(?:calls?|use|code|response|result)|function(?:_calls?)?)"
_MARKER = re.compile(
    rf"(?P<reasoning><{_REASONING}(?: [^<>\n]{{0,40}})?>|\[think\]|\u25c1think\u25b7"
    r"|<\|(?:begin_of_thought|start_thinking)\|>|<\|channel\|>analysis)"
    rf"|(?P<reasoning_end></{_REASONING} ?>|\[/think\]|\u25c1/think\u25b7"
    r"|<\|(?:end_of_thought|end_thinking)\|>|<\|channel\|>final)"
    rf"|(?P<tool><{_TOOL}(?:[ =][^<>\n]{{0,40}})?>|\[tool_calls\]|<\|python_tag\|>)"
    rf"|(?P<tool_end></{_TOOL}>)"
    r"|(?P<tool_fence>```tool_(?:code|call))"
    r"|(?P<fence>```(?:json|xml|text|python)?)"
    r"|(?P<wrapper></?(?:answer|final_answer|response|output)>|<\|\w{1,30}\|>)",
    re.IGNORECASE,
)
_ENDED_BY = {"reasoning": "reasoning_end", "tool": "tool_end", "tool_fence": "fence"}
_LONGEST_MARKER = 80
_UNFINISHED_MARKER = re.compile(
    r"(?:<\|channel\|>\w{0,8}|<[/|]?(?:[a-z][^<>\n]{0,70})?|[\[\u25c1]/?\w{0,10}|`{1,3}\w{0,9})\Z",
    re.IGNORECASE,
)
_READS_LIKE_REASONING = re.compile(
    r"^\W*(?:(?:okay|ok|alright|all right|so|well|got it)\W*$|hm+\b|wait, (?:no|but|the user)\b"
    r"|(?:(?:okay|ok|alright|all right|so|well|got it|first|now)\W+){0,3}"
    r"(?:let(?: me|['\u2019]s)|(?:i|we) (?:need|have|must|should|am asked|are asked)(?: to)? "
    r"(?:answer|respond|figure|determine|check|look|find|identify|read|work|think|analy[sz]e|say)"
    r"|we need to|the question|thinking|thought process)\b)"
    r"|\bthe (?:user|wearer)\b(?! (?:manual|guide|name))|\bsystem prompt\b",
    re.IGNORECASE,
)
_REPLIES_HELD = 5


@dataclass
class ReasoningHabit:
    """What is remembered of one model: whether it lately reasoned with no opening tag.

    It lapses, or one sign with a closing tag on it would slow every later answer.
    """

    replies_to_hold: int = 0


class ReasoningFilter:
    """A filter on one reply's stream that removes tagged reasoning and tagged tool calls.

    Some chat templates put the opening tag in the prompt, so a reply shows only the closing one.
    `feed` reports such a tag, and `holds` says what should wait in case one comes.
    """

    def __init__(self, habit: ReasoningHabit) -> None:
        self._habit = habit
        self._unread = ""
        self._awaited: str | None = None
        self._reasoning_ended = False
        self._suspected = habit.replies_to_hold > 0

    def feed(self, piece: str) -> tuple[str, bool]:
        """The text to pass on, and whether all before it has turned out to be reasoning."""
        text = self._unread + piece
        unfinished = _UNFINISHED_MARKER.search(text, max(0, len(text) - _LONGEST_MARKER))
        end = unfinished.start() if unfinished else len(text)
        self._unread = text[end:]
        return self._scan(text[:end])

    def finish(self) -> str:
        """The text that was kept back because it might have begun a tag."""
        if not self._reasoning_ended:
            self._habit.replies_to_hold = max(0, self._habit.replies_to_hold - 1)
        return self._scan(self._unread)[0]

    def holds(self, sentence: str) -> bool:
        """Whether this sentence, and all after it, should wait for a closing tag or for the end."""
        if self._reasoning_ended:
            return False
        self._suspected = self._suspected or bool(_READS_LIKE_REASONING.search(sentence))
        return self._suspected

    def _scan(self, text: str) -> tuple[str, bool]:
        passed, start, was_reasoning = list[str](), 0, False
        for marker in _MARKER.finditer(text):
            kind = marker.lastgroup or ""
            if self._awaited is None:
                passed.append(text[start : marker.start()])
                self._awaited = _ENDED_BY.get(kind)
                if kind == "reasoning_end" and not self._reasoning_ended:
                    passed, was_reasoning, self._reasoning_ended = [], True, True
                    self._habit.replies_to_hold = _REPLIES_HELD
            elif kind == self._awaited:
                passed.append(" ")
                self._awaited = None
                self._reasoning_ended |= kind == "reasoning_end"
            start = marker.end()
        if self._awaited is None:
            passed.append(text[start:])
        return "".join(passed), was_reasoning
