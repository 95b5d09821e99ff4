"""The handler of a command for the glasses, which they carry out and confirm themselves."""

import asyncio

from cloud_bridge.pipeline.turn import Turn
from cloud_bridge.privacy.erasure import erase
from saccade import wire
from saccade.errors import SaccadeError


async def handle_command(turn: Turn, command: wire.DeviceCommand, ask: wire.Ask) -> wire.Heard:
    """Do the bridge's share of an erasure, and return the reply that carries the command."""
    if not ask.has_command(command.action):
        cause = f'the glasses have no command "{command.action}"'
        raise SaccadeError(cause, "These glasses can't do that. They may need an update.")
    if command.erasure:
        await asyncio.to_thread(erase, turn.wearer, command.erasure)
    turn.record.command, turn.kept = command, True
    return wire.Heard(text=turn.record.question, no_question=True, command=command)
