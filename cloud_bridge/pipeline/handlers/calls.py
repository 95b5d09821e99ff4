"""The making of calls that change something outside the bridge, at most once."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from cloud_bridge.core.calls import PreparedCall
from cloud_bridge.intents.responses import response
from cloud_bridge.pipeline.turn import Turn


async def make_calls(
    turn: Turn, prepared: Sequence[PreparedCall], effect: Callable[[], object] | None = None
) -> None:
    """Store the turn with its `effect`, then make the calls, and then store how they went.

    So after a crash the turn is not run again, and its record says that the outcome is unknown.
    """
    record, said = turn.record, list[str]()

    def note_start() -> None:
        if effect:
            effect()
        said.extend(filter(None, [record.response]))
        record.calls = [replace(each.call, outcome="unknown") for each in prepared]
        record.response = " ".join([*said, *([response("call_interrupted")] if prepared else [])])

    record.told_at = time.time()
    await turn.commit(note_start)
    for place, each in enumerate(prepared):
        record.calls[place], words = await each.make()
        said.append(words)
    record.response, record.told_at = " ".join(said), time.time()
    await asyncio.to_thread(turn.wearer.turns.replace, record)
