"""The check of a model's sentences against what was read, remembered or said."""

import asyncio
from contextlib import suppress

from cloud_bridge.answering.claims import declines
from cloud_bridge.answering.grounding import needs_evidence, unsupported
from cloud_bridge.answering.topics.inquiry import Inquiry
from cloud_bridge.core.query import Query
from cloud_bridge.core.times import date_in_words, time_of_day
from cloud_bridge.intents.responses import response
from cloud_bridge.perception.specialists import Unavailable
from cloud_bridge.retrieval.memories import is_deictic

_PICTURES_READ = 2


class EvidenceCheck:
    """The filter for the sentences that answer one query. Pictures are read only if one needs it.

    A number or a quotation with no evidence is withheld if a small model said it. A capable model's
    is marked as a guess, since it may have made out what the reader could not.
    """

    def __init__(self, inquiry: Inquiry, query: Query) -> None:
        self._inquiry, self._query = inquiry, query
        self._warned = self._said = False

    async def __call__(self, sentence: str) -> list[str]:
        """What is said in the sentence's place."""
        capable, first = self._inquiry.capable, not self._said
        self._said = True
        if capable and self._warned:
            return [sentence]
        unchecked = self._query.unchecked and not declines(sentence)
        if not (unchecked or await self._is_unsupported(sentence)):
            return [sentence]
        if self._warned:
            return []
        self._warned = True
        if capable:
            return [response("guess"), sentence]
        return [response("cannot_tell"), response("unreadable_help")] if first else []

    async def _is_unsupported(self, sentence: str) -> bool:
        inquiry, question = self._inquiry, self._inquiry.query.question
        general = inquiry.subject.topic == "other" and not inquiry.subject.past
        if (general and not is_deictic(question)) or not needs_evidence(sentence, question):
            return False
        evidence = await self._at_hand()
        pictures = inquiry.answerer.policy.narrow_query(self._query).evidence[:_PICTURES_READ]
        for picture in pictures:
            if not await asyncio.to_thread(unsupported, sentence, question, evidence):
                return False
            inspection = await inquiry.inspect(picture)
            evidence += [code.text for code in await inspection.plain_codes()]
            with suppress(Unavailable):
                evidence += [line.text for line in await inspection.lines()]
        return await asyncio.to_thread(unsupported, sentence, question, evidence)

    async def _at_hand(self) -> list[str]:
        """All the evidence that takes no reading."""
        inquiry, query = self._inquiry, self._query
        memories = await inquiry.all_memories()
        return [
            *query.findings,
            *(each.result for each in inquiry.calls),
            *(each.text for each in (*memories.facts, *memories.answers)),
            *(question for question, _ in query.history),
            *(each.caption for each in query.evidence),
            *(line.text for line in (inquiry.reading.lines if inquiry.reading else ())),
            *([time_of_day(query.now), date_in_words(query.now)] if query.now else ()),
        ]
