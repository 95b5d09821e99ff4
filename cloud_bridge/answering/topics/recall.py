"""The wearer's own facts and corrections, said back as theirs."""

from collections.abc import Sequence

from cloud_bridge.answering.topics.inquiry import Inquiry
from cloud_bridge.core.words import key_words
from cloud_bridge.intents.responses import response
from cloud_bridge.retrieval.memories import about_health
from cloud_bridge.storage.memories import MAX_FACT_CHARS, Memory

_MOST = 2


def _quote(inquiry: Inquiry, memories: Sequence[Memory]) -> list[str]:
    new = [each for each in memories if each.id not in inquiry.recalled][:_MOST]
    inquiry.recall(new)
    return [
        response("told", when=inquiry.when(inquiry.now - each.at), fact=each.text[:MAX_FACT_CHARS])
        for each in new
    ]


async def health_facts(inquiry: Inquiry) -> list[str]:
    """The wearer's allergies and the like, if the question touches on them."""
    facts = (await inquiry.close_memories()).facts
    return _quote(inquiry, [each for each in facts if about_health(each.text)])


async def corrections(inquiry: Inquiry) -> list[str]:
    """The answer that the wearer gave when they last asked this of the same view."""
    return _quote(inquiry, await corrections_of_view(inquiry))


async def corrections_of_view(inquiry: Inquiry) -> list[Memory]:
    memories = await inquiry.close_memories()
    return [each for each in memories.answers if each.id in memories.same_scene]


async def anything_close(inquiry: Inquiry) -> list[str]:
    memories = await inquiry.close_memories()
    return _quote(inquiry, [*memories.answers, *memories.facts])


async def facts_about(inquiry: Inquiry, thing: str) -> list[str]:
    """The latest fact that names a thing, or else the latest correction about where it is."""
    named, memories = set(key_words(thing)), await inquiry.all_memories()
    corrected = [each for each in memories.answers if each.kind == "corrected"]
    naming = [
        each
        for each in (*memories.facts, *corrected)
        if named and named <= set(key_words(f"{each.question} {each.text}"))
    ]
    return _quote(inquiry, sorted(naming, key=lambda each: -each.at)[:1])
