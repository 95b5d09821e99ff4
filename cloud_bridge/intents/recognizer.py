"""The intent stage, which alone decides what a wearer meant."""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args

from cloud_bridge.core.intent import DialogueState, Intent, Kind, Permission, Subject
from cloud_bridge.core.query import MAX_QUESTION_CHARS
from cloud_bridge.core.similarity import Vector
from cloud_bridge.intents.classifier import IntentClassifier
from cloud_bridge.intents.feedback import FeedbackRecognizer
from cloud_bridge.intents.grammar import shared_grammar
from cloud_bridge.intents.privacy import recognize_privacy
from cloud_bridge.intents.reminder_labels import around_errand
from cloud_bridge.intents.reminder_replies import corrects_errand, reply_name
from cloud_bridge.intents.reminders import is_bare_request
from cloud_bridge.intents.subject import SubjectRecognizer
from cloud_bridge.intents.times import parse_length
from cloud_bridge.intents.transcript import without_sound_tags
from cloud_bridge.intents.watches import asks_for_a_watch, read_watch
from cloud_bridge.intents.words import Words

# The probability at which the classifier is believed. To pause for nothing costs little, and a
# false verdict or fact would be learnt from.
_PRIVACY_AT, _PRIVACY_CLAUSE_AT = 0.3, 0.65
_BELIEVED_AT = {"feedback": 0.6, "remember": 0.7}
_BELIEVED_OTHERWISE_AT = 0.5
_TOOLS_AT = 0.1
_KINDS_WITH_TOOLS: tuple[Kind, ...] = ("files", "privacy", "clock")
_MAX_CLAUSES = 4
_PERMISSIONS: tuple[Permission, ...] = ("change", "add", "read")


class IntentRecognizer:
    """The recogniser of intents: exact sentences first, then a classifier. It blocks.

    It calls no hosted model, and changes nothing. With no embedder it knows only exact sentences.
    """

    def __init__(self, embed: Callable[[str], Vector] | None) -> None:
        self._grammar = shared_grammar()
        self._classifier = IntentClassifier(embed) if embed else None
        self._feedback = FeedbackRecognizer(self._grammar)
        self._subjects = SubjectRecognizer(self._grammar, embed)

    def recognize(self, transcript: str, state: DialogueState | None = None) -> Intent:
        words, state = Words.of(transcript), state or DialogueState()
        steady = words.unstuttered()
        return (
            self._awaited_reply(steady, state)
            or self._privacy(steady, state)
            or self._about_the_last_reminder(steady, state)
            or self._whole_sentence(steady)
            or self._reminder(steady)
            or self._move_in_reading(steady, state)
            or self._feedback.fact(words)
            or self._request(steady, state)
            or self._switch(steady, state)
            or self._likely_privacy(steady)
            or self._verdict(words, state)
            or self._likeliest(words)
        )

    def subject(self, question: str) -> Subject:
        """What a question of the kind `ask` is about."""
        words = Words.of(question[:MAX_QUESTION_CHARS]).unstuttered()
        kinds = self._probabilities(words)
        doubt = sum(kinds[kind][1] for kind in _KINDS_WITH_TOOLS)
        return replace(self._subjects.recognize(words), may_need_tools=doubt >= _TOOLS_AT)

    def words_in(self, transcript: str) -> str:
        """A transcript without sound tags, or nothing if it is only what Whisper makes of noise."""
        text = without_sound_tags(transcript)[:MAX_QUESTION_CHARS]
        words = Words.of(text).unstuttered()
        clauses = filter(None, words.split(words.clause_starts()))
        return "" if all(self._grammar.is_just("noise", each) for each in clauses) else text

    def _awaited_reply(self, words: Words, state: DialogueState) -> Intent | None:
        """A yes, a no or a length of time, if the glasses have just asked for one."""
        grammar = self._grammar
        if state.awaited not in ("confirmation", "length"):
            return None
        if state.interrupted and (whole := self._whole_sentence(words)):
            return whole
        plain = grammar.without_last("courtesy", grammar.without("hesitation", words))
        if plain and not grammar.without("decline", plain):
            return Intent("files" if state.awaited == "confirmation" else "privacy", "decline")
        if state.awaited == "confirmation":
            agrees = plain and not (grammar.without("agree", plain) or plain.has_question_mark)
            return Intent("files", "confirm") if agrees else None
        seconds = parse_length(grammar.without("about", grammar.bare(words)).text)
        return Intent("privacy", "length", seconds=seconds) if seconds else None

    def _privacy(self, words: Words, state: DialogueState) -> Intent | None:
        """An errand, as in "remind me to delete the photos", is no request to the glasses.

        A clause after it may be either, as may "no, to delete the photos". So these neither erase
        nor turn the camera on.
        """
        before, later = around_errand(self._grammar, words)
        if corrects_errand(self._grammar, words, state):
            before, later = words[:0], [words]
        found = (recognize_privacy(self._grammar, each) for each in later[:_MAX_CLAUSES])
        safe = next((each for each in found if each and each.name in ("pause", "status")), None)
        return (recognize_privacy(self._grammar, before) if before else None) or safe

    def _whole_sentence(self, words: Words) -> Intent | None:
        for form in reversed(self._grammar.forms(words)):
            match = self._grammar.match("whole", form)
            # A slot ends with its clause, but for the words that are to be passed on to the home.
            is_passed_on = match and match.kind == "home" and "named" in match.slots
            if match and (is_passed_on or not match.slots or len(form.clause_starts()) == 1):
                whole = match.kind in ("clock", "home") or match.name == "request"
                text = match.slots.get("named") or (form.said if whole else "")
                return Intent(match.kind, match.name, text)
        return None

    def _about_the_last_reminder(self, words: Words, state: DialogueState) -> Intent | None:
        """The time that was asked for, or the likes of "no, at six" and "cancel that"."""
        grammar, bare = self._grammar, self._grammar.bare(words)
        if state.just_set and grammar.is_just("withdraws", bare):
            name = "cancel_latest" if state.just_set == "reminder" else "cancel_latest_watch"
            return Intent("reminder", name)
        reply = reply_name(grammar, words, state)
        return Intent("reminder", reply, words.said) if reply else None

    def _reminder(self, words: Words) -> Intent | None:
        """A request for a standing watch, or one that is little more than a time."""
        if asks_for_a_watch(self._grammar, words):
            if self._grammar.starts("not_wanted", self._grammar.without("filler", words)):
                target = read_watch(self._grammar, words.said).target
                return Intent("reminder", "cancel_watch", target.name if target else "")
            return Intent("reminder", "watch", words.said)
        is_bare = is_bare_request(self._grammar, words)
        return Intent("reminder", "request", words.said) if is_bare else None

    def _switch(self, words: Words, state: DialogueState) -> Intent | None:
        """The likes of "turn off the pump", which the classifier may take for the camera."""
        bare = self._grammar.bare(words)
        if state.about_the_home and self._grammar.is_just("switches_it", bare):
            return Intent("home", "unnamed")
        is_plain = len(bare.clause_starts()) == 1 and not self._grammar.has("not_of_the_home", bare)
        match = self._grammar.match("switches", bare) if is_plain else None
        return Intent(match.kind, match.name, bare.said) if match else None

    def _move_in_reading(self, words: Words, state: DialogueState) -> Intent | None:
        """The likes of "go back". While the agent awaits details, "the next one" is for it."""
        return Intent("ask") if state.awaited != "details" and self._subjects.move(words) else None

    def _request(self, words: Words, state: DialogueState) -> Intent | None:
        """A request for a reminder, or for work on files with the most that any part permits."""
        grammar = self._grammar
        matches = [m for each in self._requests(words) if (m := grammar.match("requests", each))]
        if any(match.kind == "reminder" for match in matches):
            return Intent("reminder", "request", words.said)
        names = {match.name for match in matches}
        if state.permission and grammar.starts("goes_on", grammar.bare(words)):
            names.add("change")  # just after the agent's work, no file need be named
        if names & {*_PERMISSIONS} == {"read"} and not words.has_question_mark:
            names.add(self._likeliest(words).permission or "read")  # a verb that no sentence has
        if permission := next((each for each in _PERMISSIONS if each in names), None):
            return Intent("files", "request", permission=permission)
        return Intent("ask") if matches else None

    def _requests(self, words: Words) -> list[Words]:
        """Each place at which a request may begin, with the words from there on."""
        grammar, requests = self._grammar, []
        for start in words.clause_starts()[:_MAX_CLAUSES]:
            requests.append(request := grammar.bare(words[start:]))
            looks = grammar.starts("look", request)
            # "Read this and save it" is two requests, and "add milk and clear tape" is one.
            requests += [
                request[place + 1 :]
                for place in range(1, len(request))
                if request[place : place + 1].text in ("and", "then")
                and (looks or grammar.is_just("list_name", request[place - 1 : place]))
            ][:2]
            if grammar.starts("lists_items", request):  # its commas part the items
                break
        return [*dict.fromkeys(requests)]

    def _verdict(self, words: Words, state: DialogueState) -> Intent | None:
        """Feedback. Just after the agent's work, a correction asks it to mend that work."""
        intent = self._feedback.verdict(words, answer_awaited=state.awaited == "answer")
        if intent and intent.name == "wrong" and intent.text and state.changed:
            return Intent("files", "request", intent.text, permission="change", corrects=True)
        if intent is None and state.awaited == "details" and not words.has_question_mark:
            return Intent("files", "request", permission=state.permission)
        return intent

    def _likely_privacy(self, words: Words) -> Intent | None:
        """A request for privacy that the classifier finds in the turn or a clause. It pauses."""
        clauses = [c for c in words.split(words.clause_starts()) if 1 < len(c) < len(words)]
        clauses = [each for each in clauses if self._grammar.without("filler", each)]
        # In "I'm leaving, is the oven off?" the first clause is only the reason for the question.
        whole = [] if any(map(self._asks_about_the_scene, clauses)) else [words]
        for piece in (*whole, *clauses[-_MAX_CLAUSES:]):
            if not self._asks_about_the_scene(piece):
                kinds = self._probabilities(piece)
                name, probability = kinds["privacy"]
                least = _PRIVACY_AT if piece is words else _PRIVACY_CLAUSE_AT
                # A "stop" that may mean the camera stops the camera.
                stops = kinds["command"][0] == "stop" and kinds["command"][1] > kinds["ask"][1]
                speaks_of = name == "erase" and self._asks_or_denies(piece)
                if probability >= (least / 2 if stops else least) and not speaks_of:
                    return Intent("privacy", name, words.said, pause=True, exact=False)
        return None

    def _likeliest(self, words: Words) -> Intent:
        """The intent that the classifier believes in, or else a question."""
        grammar, kinds = self._grammar, self._probabilities(words.unstuttered())
        kind = max(kinds, key=lambda each: kinds[each][1])
        name, probability = kinds[kind]
        if probability < _BELIEVED_AT.get(kind, _BELIEVED_OTHERWISE_AT) or kind in (
            "ask",
            "privacy",
        ):
            return Intent("ask")
        if kind in ("feedback", "remember") and words.has_question_mark:
            return Intent("ask")
        if (kind == "home" and self._asks_about_the_scene(words)) or grammar.has("on_sight", words):
            return Intent("ask")
        if permission := next((each for each in _PERMISSIONS if each == name), None):
            # Only a verb that alters permits that. Any other such change waits for a yes.
            unasked = permission == "change" and not grammar.has("alters", words)
            return Intent(
                "files", "request", permission="read" if unasked else permission, exact=False
            )
        if kind == "home":
            return Intent(kind, name, grammar.bare(words.unstuttered()).said, exact=False)
        names_one = grammar.has("reminder_cue", words) or grammar.has("names_reminder", words)
        if kind == "reminder" and grammar.has("names_an_event", words) and not names_one:
            name = "calendar"
        has_text = kind in ("remember", "clock", "reminder")
        text = grammar.without("filler", words).said if has_text else ""
        return Intent(kind, name, text, exact=False)

    def _asks_about_the_scene(self, words: Words) -> bool:
        """Whether it is like "is the light on?" or "read this notice", which ask for no action."""
        grammar, bare = self._grammar, self._grammar.bare(words)
        asks = grammar.starts("informational", bare) and not grammar.has("addressed", bare)
        return bool(asks or grammar.starts("reads", bare))

    def _asks_or_denies(self, words: Words) -> bool:
        """Whether it is like "did you delete it?" or "don't delete it"."""
        bare = self._grammar.bare(words)
        return any(self._grammar.starts(phrase, bare) for phrase in ("informational", "negation"))

    def _probabilities(self, words: Words) -> dict[Kind, tuple[str, float]]:
        if self._classifier is None:
            return {kind: ("", float(kind == "ask")) for kind in get_args(Kind)}
        return self._classifier.classify(self._grammar.without("filler", words).text or words.text)
