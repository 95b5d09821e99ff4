"""The output filter that keeps a model from saying that it has done something."""

import re

from cloud_bridge.answering.requests import Request, read_request

NOT_DONE = "I haven't done that."

# Each verb of action: its plain form, its past forms, and its -ing form.
_REGULAR = (
    "add|alert|book|call|cancell?|chang|clear|creat|cross|delet|dial|dimm?|disabl|e-?mail|enabl"
    "|eras|forward|lock|logg?|lower|mark|messag|mov|mut|not|notifi?y?|order|paus|phon|play|post|print"
    "|purchas|rais|record|remember|remind|remov|renam|resum|sav|schedul|shar|start|stopp?|stor"
    "|contact|dispatch|reserv|switch|text|tick|turn|unlock|updat|upload|wip"
    "|activat|deactivat|adjust|arrang|discard|jott?"
)
_PLAIN = rf"(?:(?:{_REGULAR})e?(?<!\bnot)|set|put|send|buy|pay|forget|write|shut|do (?:that|it|so))"
_PAST = (
    rf"(?:(?:{_REGULAR})ed|set|put|sent|bought|paid|forgot(?:ten)?|wrote|written|shut|undone|undid"
    r"|done|did (?:that|it)|let \w+ know|made (?:a|the|that) (?:note|change|call|list)"
    r"|(?:took|taken) (?:care|a (?:photo|picture|note)|\w+ off))"
)
_DOING = rf"(?:(?:{_REGULAR})ing|setting|putting|sending|buying|paying|forgetting|writing|ringing)"
_ADVERBS = r"(?:(?:just|now|already|also|successfully|certainly|gladly|go(?:ne)? ahead and) )*"
_A_SUM = r"add(?:ed)? (?:\w+ ){0,3}(?:up|together|prices|numbers|amounts)\b"
_CAMERA_WORK = r"(?:record|watch|look|film|sav|stor|keep)"

_FIRST_PERSON = re.compile(
    rf"\b(?:i|we)(?:'ve| have)? {_ADVERBS}(?!{_A_SUM}){_PAST}\b"
    rf"|\b(?:i(?:'ll| will|'m going to| am going to)|let me) {_ADVERBS}(?:be sure to |make sure )?"
    rf"(?!{_A_SUM})(?:{_PLAIN}|let you know|tell you when|wake|make a note"
    r"|keep (?:an eye|that|it|this))\b"
    rf"|\bi(?:'m| am) {_ADVERBS}{_DOING}\b"
    rf"|\bi(?:'m| am) (?:no longer|not) {_CAMERA_WORK}ing\b"
    rf"|\bi (?:won't|will not|will no longer) {_CAMERA_WORK}e?\b"
    r"|\bconsider it\b|\b(?:my camera is|camera is now|camera has been(?: \w+)?) (?:off|paused)\b"
)
_AGREEMENT = r"(?:ok|okay|sure(?: thing)?|all? ?right|of course|certainly|no problem|got it|yes)"
_FINISHED = (
    r"(?:(?:it's|that's|it is|all|you're all) )?(?:done|set|sorted|taken care of|noted|saved)"
)
_ACKNOWLEDGES = re.compile(rf"\W*(?:(?!yes){_AGREEMENT}\W+)+{_FINISHED}\b|\W*(?:will do|on it)\W*$")
# These are claims unless the wearer asked a question, which they may answer.
_REPORTS = re.compile(
    rf"\W*(?:{_AGREEMENT}\W+)*(?:{_FINISHED}\W*$|now {_DOING}\b|{_DOING} .*\bnow\b)"
    rf"|.*\b(?:has|have|'s|'ve) (?:now )?been {_ADVERBS}{_PAST}\b"
    r"|.*\byou(?:'ll| will) (?:be reminded|get (?:a|an) (?:reminder|alert))"
)
# These are claims only in reply to a request for an action. "The hob is off" is also an answer.
_COMPLIES = re.compile(
    rf"\W*(?:{_AGREEMENT}\W*)+$"
    rf"|\W*(?:{_AGREEMENT}\W+)*(?:{_FINISHED}|{_PAST}|{_DOING})\b"
    rf"|.*\b(?:is|are|was|were|will be|'s) {_ADVERBS}{_PAST}\b(?! as| on)"
    r"|.*\b(?:is|are|'s|'re) (?:now (?:on|off)\b|(?:on|off|gone)(?: now)?\W*$|on (?:its|the) way)"
    r"|.*\b(?:is|are|'s|'re) (?:now (?:open|closed)|(?:open|closed) now)\b"
    rf"|\W*(?:[\w']+ ){{1,3}}(?:{_PAST}|taken|off|on)(?: for .*)?\W*$"
)
_DECLINES = re.compile(
    r"(?<!do)n't\b|\bi don't\b|\b(?:not|cannot|unable|nothing|already|too|unclear)\b"
    r"|^no\b(?! problem| need| worries)|\b(?:have|is|are|'s) no\b(?! need)|\?$"
)
_QUOTED = re.compile(r'"[^"]*"?|\u201c[^\u201d]*\u201d?|(?:\b(?:says?|reads|written)\b|\w\w: ).*')
_OPENS_A_READING = re.compile(r"\b(?:says?|reads|written)\b|\w\w:(?: |$)")


class ClaimFilter:
    """An output filter that drops a model's claims to have acted: only code reports an action.

    The first is replaced by "I haven't done that", unless code has `acted` and makes the report.
    The more plainly the wearer asked for an action, the more counts as a claim. Text that is
    being read out is left alone, whatever it says.
    """

    def __init__(self, question: str, acted: bool = False) -> None:
        self._request = Request(action=True) if acted else read_request(_plain(question))
        self._reading = self._request.text and not self._request.action
        self._corrected, self._declined = acted, False

    def __call__(self, sentence: str) -> list[str]:
        if not self._claims(_plain(sentence)):
            return [sentence]
        correction, self._corrected = [] if self._corrected else [NOT_DONE], True
        return correction

    def _claims(self, sentence: str) -> bool:
        request, own_words = self._request, "" if self._reading else _QUOTED.sub("", sentence)
        self._reading |= not request.action and bool(_OPENS_A_READING.search(sentence))
        if _ACKNOWLEDGES.match(sentence) or _FIRST_PERSON.search(own_words):
            return True
        if declines(own_words):
            self._declined = not self._corrected
            return False
        if request.errand and not (request.answer or self._declined):
            return True  # "Help is coming" has no word that marks it as a claim
        if request.action or self._corrected:
            return bool(_REPORTS.match(own_words) or _COMPLIES.match(own_words))
        return not request.answer and bool(_REPORTS.match(own_words))


def declines(sentence: str) -> bool:
    """Whether a sentence says that something was not done or why, or asks the wearer."""
    return bool(_DECLINES.search(_plain(sentence)))


def _plain(text: str) -> str:
    return text.lower().replace("\u2019", "'").strip()
