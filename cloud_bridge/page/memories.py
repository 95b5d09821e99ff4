"""The page that lists the wearer's memories, adds a fact, and erases one."""

import time

from aiohttp import web

from cloud_bridge.page.actions import PageRoutes
from cloud_bridge.page.context import PageContext, Shown
from cloud_bridge.page.forms import digest_of
from cloud_bridge.pipeline.router import typed_id
from cloud_bridge.privacy.erasure import erase_memory
from cloud_bridge.storage.memories import MAX_FACT_CHARS, Memory
from saccade.errors import SaccadeError, one_line

_ON_A_PAGE = 100

routes = PageRoutes()


def _as_text(memory: Memory | None) -> str:
    return f"{memory.kind}: {memory.text}" if memory else ""


# Forgetting leaves no text, so one that is gone already is no conflict.
_MEMORY = Shown("that memory", lambda it: _as_text(it.wearer.memories.get(it["id"])), lambda _: "")


@routes.page("/memories")
def _list(context: PageContext) -> web.Response:
    sought = context["q"].casefold().split()[:20]
    matching = [
        memory
        for memory in reversed(context.wearer.memories.all())
        if all(word in f"{memory.question} {memory.text}".casefold() for word in sought)
    ]
    shown, more = context.page_of(matching, _ON_A_PAGE)
    memories = [(memory, digest_of(_as_text(memory))) for memory in shown]
    return context.show("memories", memories=memories, more=more, longest=MAX_FACT_CHARS)


@routes.action("/memories", on_error=_list)
def _remember(context: PageContext) -> web.Response:
    fact = one_line(context["fact"]).rstrip(".")
    if not 0 < len(fact) <= MAX_FACT_CHARS:
        raise SaccadeError(f"a fact has from 1 to {MAX_FACT_CHARS} characters")
    context.recorder.remember(typed_id(), fact, time.time())
    return context.url.redirect("/memories", done="remembered")


@routes.action("/memories/{id}/forget", on_error=_list, on=_MEMORY, erases=True)
def _forget(context: PageContext) -> web.Response:
    if memory := context.wearer.memories.get(context["id"]):
        erase_memory(context.wearer, memory)
        context.wearer.database.scrub()
    return context.url.redirect("/memories", done="forgotten")
