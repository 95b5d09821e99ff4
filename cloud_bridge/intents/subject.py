"""The recognition of what a question is about."""

from collections.abc import Callable
from typing import cast

from cloud_bridge.core.intent import Subject, Topic
from cloud_bridge.core.similarity import Vector
from cloud_bridge.intents.grammar import Grammar, Section
from cloud_bridge.intents.things import thing_sought, thing_to_spell
from cloud_bridge.intents.words import Words


class SubjectRecognizer:
    """The recogniser of a question's subject: exact sentences first, then a classifier."""

    def __init__(self, grammar: Grammar, embed: Callable[[str], Vector]) -> None:
        self._grammar = grammar

    def recognize(self, words: Words) -> Subject:
        grammar = self._grammar
        question = grammar.without_last("signs_off", grammar.without("inquires", words))
        topic = self.move(words) or self._exact("topics", question) or "other"
        if topic in ("continue", "back", "restart"):
            return Subject(topic)
        if topic == "spell":
            return Subject(topic, thing_to_spell(grammar, question))
        thing = thing_sought(grammar, question) if topic in ("find", "guide") else ""
        return Subject(topic, thing, topic != "guide" and self._is_past(topic, question))

    def move(self, words: Words) -> Topic | None:
        """The move in a long reading that the words are exactly."""
        return next(
            filter(None, (self._exact("moves", f) for f in self._grammar.forms(words))), None
        )

    def _exact(self, section: Section, words: Words) -> Topic | None:
        match = self._grammar.match(section, words)
        # A slot ends with its clause.
        if match is None or (match.slots and len(words.clause_starts()) > 1):
            return None
        return cast(Topic, match.name)

    def _is_past(self, topic: Topic, words: Words) -> bool:
        grammar = self._grammar
        if topic == "other" and not grammar.has("witness", words):
            return False  # "who was Napoleon?" is about nothing that was seen
        return grammar.has("past_time", words) or (
            grammar.has("past_tense", words) and not grammar.has("present", words)
        )
