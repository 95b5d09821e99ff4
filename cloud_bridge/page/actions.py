"""The route table of the pages and their forms, through which every form is checked."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass, replace

from aiohttp import web

from cloud_bridge.page.context import PageContext, Shown
from cloud_bridge.page.forms import SENT_FORMS, SentForms, StaleForm, difference, digest_of
from cloud_bridge.storage.room import room_to_write
from saccade.errors import SaccadeError

PageHandler = Callable[[PageContext], web.Response]
_Decorator = Callable[[PageHandler], PageHandler]


class PageRoutes(web.RouteTableDef):
    """A route table for the functions that show a page or take its form, which may block."""

    def page(self, path: str, edits: Shown | None = None) -> _Decorator:
        """A page that `edits` a thing has the thing's digest in its own address.

        On Back, a browser loads the page anew and then puts back what was typed. A digest that was
        only in the form would be the new one, beside the old text.
        """

        def register(view: PageHandler) -> PageHandler:
            async def handle(request: web.Request) -> web.Response:
                context = PageContext.of(request)
                try:
                    if edits and not context["digest"]:
                        digest = await asyncio.to_thread(edits.digest, context)
                        query = {**request.query, "digest": digest}
                        return context.url.redirect(request.rel_url.raw_path, **query)
                    return await asyncio.to_thread(view, context)
                except SaccadeError as error:
                    raise web.HTTPNotFound(text=str(error)) from error

            self.route("GET", path)(handle)
            return view

        return register

    def action(
        self, path: str, on_error: PageHandler, on: Shown | None = None, erases: bool = False
    ) -> _Decorator:
        """A form acts once, and only if the thing that it acts `on` is as it was shown.

        That check and the action are one transaction, unless it `erases`, which takes several
        and works on a full disk.
        A refusal shows the view `on_error`, with its cause and with what was typed.
        """

        def register(act: PageHandler) -> PageHandler:
            action = _Action(act, on_error, on, erases)

            async def handle(request: web.Request) -> web.Response:
                context = PageContext.of(request)
                sent = request.app[SENT_FORMS][context.owner.wearer]
                try:
                    async with sent.in_turn():
                        return await asyncio.to_thread(action.take, context, request.path, sent)
                finally:
                    context.services.feedback_received.set()

            self.post(path)(handle)
            return act

        return register


@dataclass(frozen=True)
class _Action:
    """A form's handler, with the checks around it. It blocks."""

    act: PageHandler
    on_error: PageHandler
    on: Shown | None
    erases: bool

    def take(self, context: PageContext, path: str, sent: SentForms) -> web.Response:
        form = digest_of(json.dumps([path, context.fields], sort_keys=True))
        repeated = bool(context["once"]) and sent.has_acted(form)
        try:
            if repeated and (again := sent.reply_again(form, self._digest(context))) is not None:
                return again
            wearer = context.wearer
            with room_to_write(wearer.data) if self.erases else wearer.database.write():
                self._check(context, repeated)
                reply = self.act(context)
            sent.add(form, reply, self._digest(context))
            return reply
        except SaccadeError as error:
            return self.on_error(replace(context, refusal=error))

    def _digest(self, context: PageContext) -> str:
        return self.on.digest(context) if self.on else ""

    def _check(self, context: PageContext, repeated: bool) -> None:
        """As with HTTP's If-Match, a request that names no digest asks for no check of it."""
        if self.on and context["digest"] and context["digest"] != self._digest(context):
            now, typed = self.on.now(context), self.on.typed(context)
            if typed == now:  # it would change nothing
                return
            changes = [] if typed is None else difference(now, typed)
            raise StaleForm(f"{self.on.name} has changed since you opened that page", changes)
        if repeated:
            raise StaleForm("that form has been sent before. To do it again, send this one")
