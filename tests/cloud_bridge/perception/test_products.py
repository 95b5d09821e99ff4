"""The look-up of products, against a local server that answers as Open Food Facts documents."""

import asyncio
import random

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from cloud_bridge.perception import products
from cloud_bridge.perception.products import Product, look_up
from saccade.errors import SaccadeError

CODE = "4006381333931"


class Service:
    """The server's next reply, and the requests that it has had."""

    def __init__(self):
        self.reply, self.requests = None, []

    async def handle(self, request):
        self.requests.append(request)
        return self.reply if self.reply is not None else await asyncio.Future()

    async def answer(self, reply):
        self.reply = reply
        return await look_up(CODE, self.url)


@pytest.fixture
async def service():
    service, app = Service(), web.Application()
    app.router.add_get("/{path:.*}", service.handle)
    async with TestServer(app) as server:
        service.url = str(server.make_url("/"))
        yield service


def found(**fields):
    return web.json_response({"code": CODE, "status": 1, "product": fields})


async def test_a_product_is_asked_for_by_its_number_alone(service):
    reply = found(
        product_name="Boisson à l'avoine",
        product_name_en="&quot;Oat&quot;\ndrink",
        brands="Meadow, Big Foods",
        quantity="1 l",
        allergens_tags=["en:gluten", "en:sesame-seeds", "fr:gluten"],
    )
    product = Product('"Oat" drink', "Meadow", "1 l", ("gluten", "sesame seeds"))
    assert await service.answer(reply) == product
    (request,) = service.requests
    assert (request.path, [*request.query]) == (f"/api/v2/product/{CODE}", ["fields"])
    assert request.headers["User-Agent"].startswith("Saccade/")


async def test_a_product_that_is_unknown_or_has_no_name_is_none(service):
    for status in (200, 404):
        assert await service.answer(web.json_response({"status": 0}, status=status)) is None
    assert await service.answer(found(product_name=" ", brands="Meadow")) is None


async def test_fields_of_any_type_give_short_printable_text(service):
    values = [None, 5, "", "a\x00\n" * 500, [], [None, "en:" + "b" * 300], {"a": 1}]
    choose = random.Random(0).choice
    for _ in range(15):
        fields = {name: choose(values) for name in ("brands", "quantity", "allergens_tags")}
        product = await service.answer(found(product_name="Tea" * 99, **fields))
        for text in (product.name, product.brand, product.quantity, *product.allergens):
            assert text.isprintable()
            assert len(text) <= products.MAX_FIELD_CHARS


async def test_a_bad_reply_is_an_error_and_a_redirect_is_not_followed(service):
    for reply, cause in [
        (web.Response(status=429), "429"),
        (web.Response(status=302, headers={"Location": "/elsewhere"}), "302"),
        (web.Response(status=404, text="<html>"), "not that of"),
        (found(product_name="x" * products.MAX_BODY_BYTES), "bytes"),
    ]:
        with pytest.raises(SaccadeError, match=cause):
            await service.answer(reply)
    assert len(service.requests) == 4


async def test_a_silent_server_is_given_up_on(service, monkeypatch):
    monkeypatch.setattr(products, "DEADLINE_S", 0.02)
    with pytest.raises(SaccadeError, match="took over"):
        await service.answer(None)


async def test_nothing_but_a_products_number_is_sent(service):
    with pytest.raises(SaccadeError, match="digits"):
        await look_up("../12345678", service.url)
    assert service.requests == []
