"""The page that lists the wearer's memories, adds a fact, and erases one."""

import time

from aiohttp import web

from cloud_bridge.page.context import PageContext, PageRoutes, go_to
from cloud_bridge.pipeline.router import typed_id
from cloud_bridge.privacy.erasure import erase_memory
from cloud_bridge.storage.memories import MAX_FACT_CHARS
from saccade.errors import SaccadeError, one_line

_ON_A_PAGE = 100

routes = PageRoutes()


@routes.page("/memories")
def _list(context: PageContext) -> web.Response:
    sought = context["q"].casefold().split()[:20]
    matching = [
        memory
        for memory in reversed(context.wearer.memories.all())
        if all(word in f"{memory.question} {memory.text}".casefold() for word in sought)
    ]
    shown, more = context.page_of(matching, _ON_A_PAGE)
    return context.show("memories", memories=shown, more=more, longest=MAX_FACT_CHARS)


@routes.action("/memories", on_error=_list)
def _remember(context: PageContext) -> web.Response:
    fact = one_line(context["fact"]).rstrip(".")
    if not 0 < len(fact) <= MAX_FACT_CHARS:
        raise SaccadeError(f"a fact has from 1 to {MAX_FACT_CHARS} characters")
    context.recorder.remember(typed_id(), fact, time.time())
    return go_to("/memories", done="remembered")


@routes.action("/memories/{id}/forget", on_error=_list)
def _forget(context: PageContext) -> web.Response:
    if memory := context.wearer.memories.get(context["id"]):
        erase_memory(context.wearer, memory)
        context.wearer.database.scrub()
    return go_to("/memories", done="forgotten")
