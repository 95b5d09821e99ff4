"""The look-up of a product's number in Open Food Facts, by version 2 of its API."""

import asyncio
import html
import re
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import aiohttp
from pydantic import BaseModel, ValidationError

from saccade.errors import SaccadeError, one_line

DEADLINE_S = 5.0
MAX_BODY_BYTES = 65_536  # the few fields that are asked for take under a kilobyte
MAX_FIELD_CHARS = 100
MAX_ALLERGENS = 20

_NAME_FIELDS = ("product_name_en", "product_name", "generic_name_en", "generic_name")
_FIELDS = ",".join([*_NAME_FIELDS, "brands", "quantity", "allergens_tags"])
# The service asks each program to name itself, and may block one that does not.
_HEADERS = {"User-Agent": f"Saccade/{version('saccade-glasses')} (self-hosted smart glasses)"}
_UNREACHABLE = "I couldn't reach Open Food Facts to look it up."
_BUSY = "Open Food Facts is busy. Try again in a minute."
_FAILED = "Open Food Facts didn't give me an answer."


@dataclass(frozen=True)
class Product:
    """What volunteers have recorded about a product. Anyone can edit it, so it is only data.

    `brand` and `quantity` may be empty. No `allergens` means that none are recorded, which is not
    to say that the product has none.
    """

    name: str
    brand: str = ""
    quantity: str = ""
    allergens: tuple[str, ...] = ()


class _Reply(BaseModel):
    """The service's reply. `status` is 1 if it has the product, whose fields may be of any type."""

    status: int
    product: dict[str, Any] | None = None


async def look_up(code: str, base_url: str) -> Product | None:
    """The product with this number, or None if the service has no name for it."""
    if not re.fullmatch(r"[0-9]{8,14}", code):
        raise SaccadeError("a product's number has 8 to 14 digits", "That isn't a product's code.")
    try:
        async with asyncio.timeout(DEADLINE_S):
            body = await _get(f"{base_url.rstrip('/')}/api/v2/product/{code}")
        reply = _Reply.model_validate_json(body)
    except TimeoutError as error:
        raise SaccadeError(f"Open Food Facts took over {DEADLINE_S:g} s", _UNREACHABLE) from error
    except aiohttp.ClientError as error:
        cause = f"the request to Open Food Facts failed: {type(error).__name__}"
        raise SaccadeError(cause, _UNREACHABLE) from error
    except ValidationError as error:
        raise SaccadeError("the reply is not that of Open Food Facts' API", _FAILED) from error
    return _product(reply.product or {}) if reply.status == 1 else None


async def _get(url: str) -> bytes:
    async with (
        aiohttp.ClientSession(headers=_HEADERS) as session,
        session.get(url, params={"fields": _FIELDS}, allow_redirects=False) as response,
    ):
        # An unknown product is a 404 with the usual body. Other errors come as HTML pages.
        if response.status not in (200, 404):
            spoken = _BUSY if response.status in (429, 503) else _FAILED
            raise SaccadeError(f"Open Food Facts answered with status {response.status}", spoken)
        body = b""
        async for piece in response.content.iter_chunked(MAX_BODY_BYTES):
            body += piece
            if len(body) > MAX_BODY_BYTES:
                raise SaccadeError(f"the product is over {MAX_BODY_BYTES:,} bytes", _FAILED)
        return body


def _product(fields: dict[str, Any]) -> Product | None:
    name = next(filter(None, (_clean(fields.get(each)) for each in _NAME_FIELDS)), "")
    if not name:
        return None
    brand = _clean(fields.get("brands")).partition(",")[0].strip()  # its owners come after it
    tags = fields.get("allergens_tags")
    # A tag is a language and a name, such as "en:sesame-seeds".
    names = [_clean(tag).split(":")[-1] for tag in tags] if isinstance(tags, list) else []
    allergens = dict.fromkeys(filter(None, (one_line(each.replace("-", " ")) for each in names)))
    return Product(name, brand, _clean(fields.get("quantity")), (*allergens,)[:MAX_ALLERGENS])


def _clean(value: object) -> str:
    """A field as one short line. The service stores quotation marks and the like as HTML."""
    if not isinstance(value, str):
        return ""
    return one_line(html.unescape(value[: 10 * MAX_FIELD_CHARS]))[:MAX_FIELD_CHARS].rstrip()
