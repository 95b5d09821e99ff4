"""The handler of requests to the home, which go to Home Assistant and never to a model."""

import re
import time
from dataclasses import replace
from functools import partial

from cloud_bridge.agent.pending import PendingChange, PendingChanges
from cloud_bridge.core.calls import OutsideCall, PreparedCall
from cloud_bridge.integrations.home_assistant import NAME, HomeFault, HomeReply, home_session
from cloud_bridge.integrations.home_safety import needs_yes
from cloud_bridge.intents.responses import response
from cloud_bridge.pipeline.handlers.calls import make_calls
from cloud_bridge.pipeline.turn import Turn
from cloud_bridge.settings import HomeAssistantSettings
from saccade.errors import one_line
from saccade.wording import joined

FRESH_S = 90  # from the start of the wearer's speech
_MAX_SENTENCE_CHARS, _MAX_SPEECH_CHARS = 300, 600
_NAMED = 4


async def handle_home(
    turn: Turn, sentence: str, settings: HomeAssistantSettings, pending: PendingChanges
) -> None:
    """Pass a sentence on, or ask for a yes first. One that waited for the link is not passed on."""
    record, erasures = turn.record, turn.wearer.erasures.additions
    if not record.dated or time.time() - record.asked_at > FRESH_S:
        record.response = response("home_too_late")
        return
    wordings = _wordings(sentence[:_MAX_SENTENCE_CHARS])
    async with home_session(settings) as session:
        runs, entities = await session.dry_run(wordings), await session.entities()
    tried = [*zip(wordings, runs, strict=False)]
    sentence, run = next((each for each in tried if each[1].match), tried[0])
    call = OutsideCall(NAME, "conversation", sentence, changes=True)
    request = response("home_request", sentence=sentence)
    prepared = PreparedCall(call, request, partial(_process, settings, call, run.match))
    if needs_yes(sentence, run, entities):
        pending.put(turn.wearer, record.device, PendingChange(record.id, [], erasures, [prepared]))
        record.calls, record.awaits, record.response = [call], "confirmation", f"Shall I {request}?"
    else:
        await make_calls(turn, [prepared])


def _wordings(sentence: str) -> list[str]:
    """The sentence, and the same with "light" for "lights" or the other way round.

    If neither matches exactly, Home Assistant guesses, and may take the kitchen's speaker.
    """
    other = re.sub(r"\blight(s?)\b", lambda m: "light" if m[1] else "lights", sentence, flags=re.I)
    return [*dict.fromkeys([sentence, other])]


async def _process(
    settings: HomeAssistantSettings, call: OutsideCall, is_exact: bool
) -> tuple[OutsideCall, str]:
    sent = False
    try:
        async with home_session(settings) as session:
            sent = True
            reply = await session.process(call.arguments)
    except HomeFault as fault:
        words = response("home_unknown") if sent else f"{fault.spoken} {response('unchanged')}"
        return replace(call, outcome="unknown" if sent else "failed", result=str(fault)), words
    words, changes = _in_words(reply, is_exact), reply.response_type != "query_answer"
    failed = reply.response_type == "error"
    return replace(
        call, changes=changes, outcome="failed" if failed else "done", result=words
    ), words


def _in_words(reply: HomeReply, is_exact: bool) -> str:
    """Its own reply, with what that leaves out: what it chose by a guess, and what did not obey."""
    speech = one_line(reply.speech)[:_MAX_SPEECH_CHARS].rstrip(".")
    sentences = [response("home_says", speech=speech) if speech else response("home_no_words")]
    for name, targets in (
        ("home_chose", [] if is_exact else reply.success),
        ("home_failed", reply.failed),
    ):
        if names := [one_line(e.name)[:80] for e in targets if e.name and e.type == "entity"]:
            more = [f"{len(names) - _NAMED} more"] if names[_NAMED:] else []
            sentences.append(response(name, names=joined([*names[:_NAMED], *more])))
    return " ".join(sentences)
