"""The prediction of whether a pause ends the turn, from its words, its sound and what it asks."""

from cloud_bridge.core.intent import Intent, Kind
from cloud_bridge.intents.completeness import CompletenessJudge
from cloud_bridge.pipeline import prosody
from cloud_bridge.pipeline.understanding import Understanding
from saccade import wire
from saccade.sound import Samples

SPOKEN_ONLY: tuple[Kind, ...] = ("ask", "clock")
"""The kinds of turn whose only effect is a reply, so that one can be withdrawn."""

# Log odds. A wrong "likely" costs a tone and a model's call, and a wrong "certain" the question.
LIKELY_AT, CERTAIN_AT = -1.0, 2.5
_MOST_AGAINST_LIKELY = -1.5  # from the sound, since some speakers clip every last word


class EndPredictor:
    """The bridge's share of ending a turn. It blocks.

    A turn that would change anything is never predicted to be over, so it is carried out only once
    the wearer has been silent for as long as any pause: "forget the last" may yet go on.
    """

    def __init__(self) -> None:
        self._completeness = CompletenessJudge()

    def predict(self, speech: Samples, text: str, understood: Understanding) -> wire.Ending:
        intent, history = understood.intent, understood.history
        # Half of an awaited reply may look like a question, which would drop what waits for it.
        awaited = history and history[-1].awaits
        if intent.kind not in SPOKEN_ONLY or awaited:
            return "unlikely"
        words, sound = self._completeness.log_odds(text), prosody.log_odds(speech)
        if words + sound >= CERTAIN_AT:
            return "certain"
        return "likely" if words + max(sound, _MOST_AGAINST_LIKELY) >= LIKELY_AT else "unlikely"


def needs_photo(intent: Intent) -> bool:
    """Whether the turn's handler may look at the photo, or say whether there is one."""
    if intent.kind in ("privacy", "clock"):
        return intent.name in ("status", "calendar")
    return intent.kind not in ("command", "reminder", "home")
