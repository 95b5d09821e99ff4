"""The recognition of what a question is about."""

from collections.abc import Callable
from typing import cast

from cloud_bridge.core.intent import Subject, Topic
from cloud_bridge.core.similarity import Vector
from cloud_bridge.intents.classifier import TOPIC_WEIGHTS, Classifier
from cloud_bridge.intents.grammar import Grammar, Section
from cloud_bridge.intents.things import thing_named
from cloud_bridge.intents.words import Words

_BELIEVED_AT = 0.5
# These all look at the picture, so doubt between them is no doubt that it should be looked at.
_LOOKING: tuple[Topic, ...] = ("read", "text", "identify", "product", "scene", "count")


def without_courtesies(grammar: Grammar, words: Words) -> Words:
    """A question without the likes of "hi, can you tell me" and "thanks a lot", if more is left."""
    return grammar.without_last("signs_off", grammar.without("inquires", words)) or words


class SubjectRecognizer:
    """The recogniser of a question's subject: exact sentences first, then a classifier."""

    def __init__(self, grammar: Grammar, embed: Callable[[str], Vector] | None) -> None:
        self._grammar = grammar
        self._classifier = Classifier(TOPIC_WEIGHTS, embed) if embed else None

    def recognize(self, words: Words) -> Subject:
        grammar = self._grammar
        question = without_courtesies(grammar, words)
        topic = self.move(words) or self._exact("topics", question) or self._likeliest(question)
        thing = thing_named(grammar, question) if topic in ("find", "guide", "spell") else ""
        if topic in ("guide", "continue", "back", "restart", "spell"):
            return Subject(topic, thing)
        return Subject(topic, thing, self._is_past(topic, question))

    def move(self, words: Words) -> Topic | None:
        """The move in a long reading that the words are exactly."""
        moves = (self._exact("moves", form) for form in self._grammar.forms(words))
        return next(filter(None, moves), None)

    def _exact(self, section: Section, words: Words) -> Topic | None:
        match = self._grammar.match(section, words)
        if match is None or (match.slots and len(words.clause_starts()) > 1):
            return None  # a slot ends with its clause
        return cast(Topic, match.name)

    def _likeliest(self, words: Words) -> Topic:
        if self._classifier is None or not words:
            return "other"
        ranked = self._classifier.ranked(words.text)
        topic, probability = ranked[0]
        if topic == "summary" and self._grammar.without("of_a_whole_day", words):
            return "other"  # "what did I eat today?" is much like "what did I do today?"
        if topic in _LOOKING:
            probability = sum(share for each, share in ranked if each in _LOOKING)
        return cast(Topic, topic) if probability >= _BELIEVED_AT else "other"

    def _is_past(self, topic: Topic, words: Words) -> bool:
        grammar = self._grammar
        # In "I was cooking, what's on the hob?" only the question's own tense counts.
        asking = (
            words[start:]
            for start in words.clause_starts()
            if grammar.starts("asks", grammar.without("filler", words[start:]))
        )
        words = next(asking, words)
        if topic == "other" and not grammar.has("witness", words):
            return False  # "who was Napoleon?" is about nothing that was seen
        return grammar.has("past_time", words) or (
            grammar.has("past_tense", words) and not grammar.has("present", words)
        )
