"""One prompt with nine pictures, for any hosted model."""

from cloud_bridge.core.prompt import Picture, Prompt
from saccade import pictures
from tests.support import scene

PICTURES = [
    Picture(f"picture {i}", pictures.encode(scene(i, (64, 48)), "jpeg", 50)) for i in range(9)
]


async def ask(client, notices=None):
    *events, usage = [
        event async for event in client.stream(Prompt("Be brief.", PICTURES, "What?"))
    ]
    if notices is not None:
        notices += [event.text for event in events if not isinstance(event, str)]
    return "".join(event for event in events if isinstance(event, str)), usage
