"""The rendering of templates. Every value is escaped, and a browser may run no script."""

import base64
import hashlib
import secrets
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any

import jinja2
from aiohttp import web
from markupsafe import Markup

from cloud_bridge.core.times import duration_in_words
from cloud_bridge.page.addresses import Addresses

CSRF = web.RequestKey("csrf", str)

_FOLDER = Path(__file__).with_name("templates")
# In the page itself, so that signing in needs no other open route.
_STYLE = (_FOLDER / "style.css").read_text(encoding="utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()

HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; img-src 'self' data:; style-src 'sha256-{_STYLE_HASH}'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # or a browser would keep what has been deleted
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@jinja2.pass_context
def _when(context: jinja2.runtime.Context, utc: float, form: str = "%a %-d %b %Y, %H:%M") -> str:
    zone: tzinfo | None = context["zone"]
    return datetime.fromtimestamp(utc, UTC).astimezone(zone).strftime(form)


def _zone_name(zone: tzinfo | None) -> str:
    """With no zone, this machine's."""
    now = datetime.now(UTC).astimezone(zone)
    offset = f"{now:%z}"
    return f"{zone or now.tzname()} (now UTC{offset[:3]}:{offset[3:]})"


def _dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def _size(count: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= scale:
            return f"{count / scale:,.1f} {unit}"
    return f"{count:.0f} bytes"


def _counted(count: int, thing: str, things: str = "") -> str:
    return f"{count:,} {thing if count == 1 else things or thing + 's'}"


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    when=_when,
    zone_name=_zone_name,
    dollars=_dollars,
    size=_size,
    span=duration_in_words,
    counted=_counted,
)
_templates.globals.update(style=Markup(_STYLE), once=lambda: secrets.token_hex(12))
_templates.globals.update(owner=None, error="", stale=None, done="", part="")
for _name in ("base", "parts", "sign-in", "error"):  # these are rendered on the event loop
    _templates.get_template(f"{_name}.html")


def render(template: str, status: int = 200, /, **values: Any) -> web.Response:
    page = _templates.get_template(f"{template}.html").render(values)
    return web.Response(
        body=page.encode(errors="replace"), status=status, content_type="text/html", charset="utf-8"
    )


def error_page(request: web.Request, refusal: web.HTTPException) -> web.Response:
    """Without a session, any address shows the form for signing in."""
    cause, url = (refusal.text or "").strip(), Addresses.of(request)
    if refusal.status == 401 or request.path == "/sign-in":
        return render("sign-in", refusal.status, url=url, error=cause, key="")
    cause = "" if cause.startswith(f"{refusal.status}:") else cause
    return render("error", refusal.status, url=url, reason=refusal.reason, error=cause)
