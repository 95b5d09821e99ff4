"""The output filter that keeps a model from saying that it has done something."""

import re

NOT_DONE = "I haven't done that."

# Each verb of action: its plain form, its past forms, and its -ing form.
_REGULAR = (
    "add|alert|book|call|cancell?|chang|clear|creat|cross|delet|dial|dimm?|disabl|e-?mail|enabl"
    "|eras|forward|lock|logg?|lower|mark|messag|mov|mut|not|notifi?y?|order|paus|phon|play|post|print"
    "|purchas|rais|record|remember|remind|remov|renam|resum|sav|schedul|shar|start|stopp?|stor"
    "|switch|text|tick|turn|unlock|updat|upload|wip|activat|deactivat|adjust|arrang|discard|jott?"
)
_PLAIN = rf"(?:(?:{_REGULAR})e?(?<!\bnot)|set|put|send|buy|pay|forget|write|shut|do (?:that|it|so))"
_PAST = (
    rf"(?:(?:{_REGULAR})ed|set|put|sent|bought|paid|forgot(?:ten)?|wrote|written|shut|undone|undid"
    r"|done|did (?:that|it)|made (?:a|the|that) (?:note|change|call|list)"
    r"|(?:took|taken) (?:care|a (?:photo|picture|note)|\w+ off))"
)
_DOING = rf"(?:(?:{_REGULAR})ing|setting|putting|sending|buying|paying|forgetting|writing|shutting)"
_ADVERBS = r"(?:(?:just|now|already|also|successfully|certainly|gladly|go(?:ne)? ahead and) )*"
_CAMERA_WORK = r"(?:record|watch|look|film|sav|stor|keep)"

_FIRST_PERSON = re.compile(
    rf"\b(?:i|we)(?:'ve| have)? {_ADVERBS}{_PAST}\b"
    rf"|\b(?:i(?:'ll| will|'m going to| am going to)|let me) {_ADVERBS}(?:be sure to |make sure )?"
    rf"(?:{_PLAIN}|let you know|tell you when|wake|keep (?:an eye|that|it|this)|make a note)\b"
    rf"|\bi(?:'m| am) {_ADVERBS}{_DOING}\b"
    rf"|\bi(?:'m| am) (?:no longer|not) {_CAMERA_WORK}ing\b"
    rf"|\bi (?:won't|will not|will no longer) {_CAMERA_WORK}e?\b"
    r"|\bconsider it\b|\bmy camera is (?:now )?(?:off|paused)\b"
)
_AGREEMENT = r"(?:ok|okay|sure(?: thing)?|all? ?right|of course|certainly|no problem|got it|yes)"
_FINISHED = (
    r"(?:(?:it's|that's|it is|all|you're all) )?(?:done|set|sorted|taken care of|noted|saved)"
)
_ACKNOWLEDGES = re.compile(rf"\W*(?:(?!yes){_AGREEMENT}\W+)+{_FINISHED}\b|\W*(?:will do|on it)\W*$")
# These are claims only in reply to a request. "The light is off" also answers a question.
_COMPLIES = re.compile(
    rf"\W*(?:{_AGREEMENT}\W*)+$"
    rf"|\W*(?:{_AGREEMENT}\W+)*(?:{_FINISHED}|{_PAST}|{_DOING}|now {_DOING})\b"
    rf"|.*\b(?:(?:has|have|'s|'ve) (?:now )?been|is|are|was|were|will be|'s) {_ADVERBS}{_PAST}\b"
    r"|.*\b(?:is|are|'s|'re) (?:now (?:on|off)\b|(?:on|off|gone)(?: now)?\W*$|on (?:its|the) way)"
    rf"|\W*(?:[\w']+ ){{1,3}}(?:{_PAST}|off|on)(?: for .*)?\W*$"
    r"|.*\byou(?:'ll| will) (?:be reminded|get (?:a|an) (?:reminder|alert))"
)
_DENIES = re.compile(r"n't\b|\b(?:not|cannot|unable|nothing|no)\b(?! problem| longer)")
_QUOTED = re.compile(r'"[^"]*"?|\u201c[^\u201d]*\u201d?|\b(?:says?|reads|written)\b.*')
_OPENS_A_READING = re.compile(r"\b(?:says?|reads|written)\b")
_ABOUT_TEXT = re.compile(r"\b(?:read|says?|written|translate|spell)\b")
_CLAUSES = re.compile(r"[,.;!?]\s+|\s(?:and|then)\s")
_LEAD_IN = re.compile(
    r"^(?:(?:hey|jarvis|alexa|ok(?:ay)?|please|now|just|um|uh|oh|so|well|also|no|yes|sorry|thanks"
    r"|(?:can|could|would|will|why don't) you|i(?: want| need|'d like)(?: you)? to|let's)\b\W*)*"
)
_ONLY_ASKS = re.compile(
    r"$|(?:what|where|who|whose|how|when|why|which|is|are|was|were|am|do|does|did|has|have|should"
    r"|read|describe|identify|look|see|count|check|find|help|explain|translate|spell|know"
    r"|take a look|(?:tell|show|give|let) me|the|this|that|it|there|here|an?|my|thank)\b"
    r"|(?:can|could|may) i (?!get|have)"
)


class ClaimFilter:
    """An output filter that drops a model's claims to have acted: only code reports an action.

    The first is replaced by "I haven't done that", unless code has `acted` and makes the report.
    Text that is being read out is left alone, whatever it says.
    """

    def __init__(self, question: str, acted: bool = False) -> None:
        question = _plain(question)
        clauses = (_LEAD_IN.sub("", clause) for clause in _CLAUSES.split(question))
        self._requested = acted or not all(map(_ONLY_ASKS.match, clauses))
        self._reading = not self._requested and bool(_ABOUT_TEXT.search(question))
        self._corrected = acted

    def __call__(self, sentence: str) -> list[str]:
        if not self._claims(_plain(sentence)):
            return [sentence]
        correction, self._corrected = [] if self._corrected else [NOT_DONE], True
        return correction

    def _claims(self, sentence: str) -> bool:
        own_words = "" if self._reading else _QUOTED.sub("", sentence)
        self._reading |= not self._requested and bool(_OPENS_A_READING.search(sentence))
        if _ACKNOWLEDGES.match(sentence) or _FIRST_PERSON.search(own_words):
            return True
        plain_statement = not (_DENIES.search(own_words) or sentence.endswith("?"))
        return self._requested and plain_statement and bool(_COMPLIES.match(own_words))


def _plain(text: str) -> str:
    return text.lower().replace("\u2019", "'").strip()
