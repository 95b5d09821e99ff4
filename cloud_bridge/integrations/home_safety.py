"""The rule for which sentences to Home Assistant need the wearer's yes.

Words alone cannot tell: to Home Assistant, "turn off the front door" unlocks it. And where no
sentence matches exactly it guesses, without showing the guess in a dry run.
"""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from cloud_bridge.core.words import key_words
from cloud_bridge.integrations.home_assistant import DryRun, Entity

# A scene, a script or an automation may do anything.
_GUARDED_DOMAINS = ("lock", "alarm_control_panel", "siren", "scene", "script", "automation")
_ONLY_SHADES = ("awning", "blind", "curtain", "shade", "shutter")
_NEVER_GUARDED = ("light", "fan", "climate", "media_player", "vacuum", "sensor", "binary_sensor")
_GUARDED_WORDS = re.compile(  # also within a word, as in "backdoor"
    r"(?<![bc])lock|(?<!\bin)(?<!out)door|gate(?!way)|garage|alarm|\b(?:dis)?arm\b|securit|siren"
)
_OPENS = re.compile(r"\b(?:open|close|shut(?! off| down)|everything)\b")
_NAMES_NOTHING = {"turn", "switch", "toggle", "set", "on", "off", "all", "light"}
_ALIKE = 75


def needs_yes(sentence: str, run: DryRun, entities: Sequence[Entity]) -> bool:
    """Whether the sentence may work a lock, a door or an alarm."""
    guarded, text = [each for each in entities if _is_guarded(each)], sentence.lower()
    if run.source != "builtin":
        return True
    if run.intent.startswith("HassGet") and run.match:
        return False
    if run.match and run.targets:
        return any(each.entity_id in run.targets for each in guarded)
    names = {word for each in guarded for word in key_words(each.name or "")} - _NAMES_NOTHING
    is_near = any(fuzz.ratio(word, name) >= _ALIKE for word in key_words(text) for name in names)
    return is_near or bool(_GUARDED_WORDS.search(text) or _OPENS.search(text))


def _is_guarded(entity: Entity) -> bool:
    if entity.domain in _GUARDED_DOMAINS:
        return True
    if entity.domain == "cover" and entity.device_class not in _ONLY_SHADES:
        return True
    name = f"{entity.name} {entity.entity_id.replace('_', ' ')}".lower()
    return entity.domain not in _NEVER_GUARDED and bool(_GUARDED_WORDS.search(name))
