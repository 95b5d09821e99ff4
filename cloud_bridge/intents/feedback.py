"""The recognition of verdicts on an answer, and of facts to remember or forget."""

from cloud_bridge.core.intent import Intent
from cloud_bridge.intents.grammar import Grammar
from cloud_bridge.intents.words import Words


class FeedbackRecognizer:
    """The reader of "that's wrong, it's oat milk" and "remember that...", a phrase at a time.

    These turns have parts, and their slots must keep the wearer's own words and punctuation.
    """

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar

    def fact(self, words: Words) -> Intent | None:
        """A fact to remember or to forget."""
        grammar = self._grammar
        for phrase in ("filler", "actually", "no", "filler", "politely"):
            words = grammar.without(phrase, words)
        if count := grammar.starts("forget", words):
            # In "forget that, what is this?" the wearer only changes the subject.
            moves_on = words.pauses_after(count) and self._is_question(words[count:])
            return (
                Intent("ask")
                if moves_on
                else Intent("remember", "forget", self._tidy(words[count:]))
            )
        if not (count := grammar.starts("remember", words)):
            told = words[: len(words) - grammar.ends("remember_that", words)]
            follows = 2 < len(told) < len(words) and words.pauses_after(len(told))
            return (
                Intent("remember", "remember", told.said)
                if follows and not words.has_question_mark
                else None
            )
        fact = words[count:]
        if fact[:1].text == "to":  # "remember to buy milk" is a reminder, or work on a list
            return None
        if fact[:1].text in ("this", "it") and fact.pauses_after(1):
            fact = fact[1:]
        recalls = fact.has_question_mark and not grammar.starts(
            "own", fact
        )  # "Remember that cafe?"
        if recalls or grammar.starts("no_fact", fact):
            return Intent("ask")
        return Intent("remember", "remember", self._tidy(fact))

    def verdict(self, words: Words, answer_awaited: bool) -> Intent | None:
        """A verdict on the last answer. A bare statement is one only if an answer is awaited."""
        grammar = self._grammar
        says_no, words = self._without_no(words)
        objects, agrees = says_no or grammar.starts("actually", words), grammar.starts("yes", words)
        for phrase in ("yes", "actually", "filler", "hedge"):
            words = grammar.without(phrase, words)
        for name in ("right", "wrong"):
            if (rest := self._after_verdict(name, words)) is not None:
                if self._is_question(rest) or grammar.starts("points", rest):
                    return Intent("feedback", name, question=rest.written)
                return self._correction(rest) if name == "wrong" else Intent("feedback", name)
        if self._is_question(words) or not self._tidy(words) or self._is_no_answer(words):
            return None
        answer = self._after_denial(words)
        denies, states = len(answer) < len(words), grammar.starts("states", answer)
        if (says_no or denies) and self._points_elsewhere(words):
            return Intent("ask")
        if count := grammar.starts("corrects", words):
            return self._correction(words[count:])
        if says_no or (objects and (denies or states)) or (denies and states):
            return self._correction(words)
        if states and answer_awaited and not agrees:
            return Intent("feedback", "wrong", self._tidy(words))
        return None

    def _without_no(self, words: Words) -> tuple[bool, Words]:
        """Whether they open with an objecting "no", unlike "no parking", and what follows it."""
        grammar, says_no = self._grammar, False
        while count := grammar.starts("filler", words):
            # Whisper often writes "No, it's" as "Now it's".
            if misheard := grammar.starts("misheard_no", words):
                rest = words[misheard:]
                if not (grammar.starts("no_correction", rest) or rest[:1].text.endswith("ing")):
                    return True, words[1:]
            words = words[count:]
        while grammar.starts("no", words) and (
            words.pauses_after(1) or grammar.starts("after_no", words[1:])
        ):
            says_no, words = True, words[1:]
        return says_no, words

    def _after_verdict(self, name: str, words: Words) -> Words | None:
        """What follows "that's right", unless it goes on as in "that's right next to it"."""
        grammar = self._grammar
        if not (count := grammar.starts(name, words)) or words[:count].has_question_mark:
            return None
        if words.pauses_after(count) or grammar.starts("after_verdict", words[count:]):
            return grammar.without("actually", grammar.without("filler", words[count:]))
        return None

    def _after_denial(self, words: Words) -> Words:
        """What follows "it's not milk". What the answer is not is no right answer."""
        if not (count := self._grammar.starts("denial", words)):
            return words
        while not (words.pauses_after(count) or self._grammar.starts("restart", words[count:])):
            count += 1
        return words[count:]

    def _correction(self, words: Words) -> Intent:
        answer = self._after_denial(words)
        useless = self._is_no_answer(answer) or self._points_elsewhere(answer)
        return Intent("feedback", "wrong", "" if useless else self._tidy(answer))

    def _points_elsewhere(self, words: Words) -> bool:
        """Whether they only say where else to look, as "the other one" and "the red one" do."""
        grammar, text = self._grammar, self._grammar.without_last("courtesy", words).text
        picks = text.startswith(("the ", "not the ")) and text.endswith((" one", " ones"))
        stated = words[grammar.starts("states", words) :]
        return picks or bool(grammar.starts("points", words)) or stated.text.startswith("the other")

    def _is_question(self, words: Words) -> bool:
        clauses = (
            self._grammar.without("filler", words[start:]) for start in words.clause_starts()
        )
        return words.has_question_mark or any(self._grammar.starts("asks", c) for c in clauses)

    def _is_no_answer(self, words: Words) -> bool:
        return self._grammar.is_just("no_answer", self._grammar.without_last("courtesy", words))

    def _tidy(self, words: Words) -> str:
        return self._grammar.without_last("courtesy", words).said
