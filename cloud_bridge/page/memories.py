"""What the wearer has told the glasses: reading it, adding a fact, and forgetting one."""

import time

from aiohttp import web

from cloud_bridge.page.context import PageContext, PageRoutes, go_to
from cloud_bridge.pipeline.handlers.question import typed_id
from cloud_bridge.privacy.erasure import erase_memory
from cloud_bridge.storage.memories import MAX_FACT_CHARS
from saccade.errors import SaccadeError, one_line

_ON_A_PAGE = 100

routes = PageRoutes()


@routes.page("/memories")
def _list(visit: PageContext) -> web.Response:
    sought = visit["q"].casefold().split()[:20]
    matching = [
        memory
        for memory in reversed(visit.wearer.memories.all())
        if all(word in f"{memory.question} {memory.text}".casefold() for word in sought)
    ]
    shown, more = visit.page_of(matching, _ON_A_PAGE)
    return visit.show("memories", memories=shown, more=more, longest=MAX_FACT_CHARS)


@routes.action("/memories", on_error=_list)
def _remember(visit: PageContext) -> web.Response:
    fact = one_line(visit["fact"]).rstrip(".")
    if not 0 < len(fact) <= MAX_FACT_CHARS:
        raise SaccadeError(f"a fact has from 1 to {MAX_FACT_CHARS} characters")
    visit.lessons.remember(typed_id(), fact, time.time())
    return go_to("/memories", done="remembered")


@routes.action("/memories/{id}/forget", on_error=_list)
def _forget(visit: PageContext) -> web.Response:
    if memory := visit.wearer.memories.get(visit["id"]):
        erase_memory(visit.wearer, memory)
        visit.wearer.database.scrub()
    return go_to("/memories", done="forgotten")
