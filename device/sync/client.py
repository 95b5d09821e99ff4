"""The bridge client: the device's end of the protocol."""

import asyncio
import logging
import ssl
import time
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from typing import TypeVar

import aiohttp

from device.settings import LinkSettings
from device.sync.listening import AnnouncementSocket
from device.system import clock
from saccade import wire
from saccade.errors import SaccadeError
from saccade.files import require_file
from saccade.skills.bank import MAX_BANK_BYTES

TURN_DEADLINE_S = wire.MAX_TURN_S + 60
KEEP_ALIVE_S = 60  # carriers drop a connection that has been idle for about 150 s
TLS_HANDSHAKE_BYTES = 6000
_CONNECT_S = 10
_PACKETS = 1.06  # 52 bytes of TCP and IP for each 1,448, and an acknowledgement for every two
_FRAME_BYTES = 130  # for each small message: WebSocket, TLS, TCP, IP and its acknowledgement
_BANK_DEADLINE_S = 600

M = TypeVar("M", bound=wire.Message)
Respond = Callable[[wire.DeviceRequest], Awaitable[wire.DeviceResponse]]
Messages = AsyncIterable[wire.Message]

log = logging.getLogger(__name__)


def billed_bytes(body_bytes: int) -> int:
    """About what a carrier counts for a request and its reply, with HTTP, TLS, TCP and IP."""
    return round((body_bytes + 600) * _PACKETS)


async def _response(request: wire.DeviceRequest, respond: Respond) -> Messages:
    yield await respond(request)


async def _empty_message() -> Messages:
    """A message that every release of the bridge refuses as "not a valid Opening"."""
    yield wire.Message()


class LinkDown(SaccadeError):
    """A failure to reach the bridge, or to get its whole reply. The request may be tried again."""

    def __init__(self, message: str, spoken: str = "I can't reach the bridge.") -> None:
        super().__init__(message, spoken)


def tls_context(settings: LinkSettings) -> ssl.SSLContext | bool:
    """The certificates to trust, for aiohttp. True stands for the system's own. It blocks."""
    if settings.ca_file is None and settings.certificate is None:
        return True
    if settings.ca_file:
        require_file(settings.ca_file)
    try:
        return ssl.create_default_context(cafile=settings.ca_file, cadata=settings.certificate)
    except (ssl.SSLError, ValueError) as error:
        named = settings.ca_file or "bridge.certificate"
        raise SaccadeError(f"{named} is not a whole certificate") from error


class BridgeClient:
    """A client of the bridge's HTTP and WebSocket routes, which counts the bytes that it uses.

    Whatever goes wrong on the link is a LinkDown. `open_client` makes one.
    """

    def __init__(self, settings: LinkSettings, tls: ssl.SSLContext | bool) -> None:
        self._url = settings.url
        self._timeout_s = settings.timeout_s
        self.shares_originals = settings.share_originals
        self._bytes = 0
        tracing = aiohttp.TraceConfig()
        tracing.on_request_headers_sent.append(self._count_headers)
        tracing.on_request_chunk_sent.append(self._count_body)
        tracing.on_connection_create_end.append(self._count_handshake)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=tls, keepalive_timeout=KEEP_ALIVE_S),
            headers={"Authorization": f"Bearer {settings.token}"},
            skip_auto_headers=("Accept", "Accept-Encoding", "User-Agent"),  # they are paid for
            timeout=aiohttp.ClientTimeout(connect=_CONNECT_S, sock_read=settings.timeout_s),
            cookie_jar=aiohttp.DummyCookieJar(),
            middlewares=[self._check_status],
            trace_configs=[tracing],
        )

    def take_byte_count(self) -> int:
        """The bytes that have gone either way since it was last asked."""
        count, self._bytes = self._bytes, 0
        return count

    # Counted as they leave, because an upload whose receipt is lost has been paid for too.
    async def _count_headers(self, *_: object) -> None:
        self._bytes += billed_bytes(0)

    async def _count_body(
        self, _session: object, _context: object, sent: aiohttp.TraceRequestChunkSentParams
    ) -> None:
        self._bytes += round(len(sent.chunk) * _PACKETS)

    async def _count_handshake(self, *_: object) -> None:
        self._bytes += TLS_HANDSHAKE_BYTES if self._url.startswith("https") else 400

    async def aclose(self) -> None:
        await self._session.close()

    async def upload(
        self,
        records: list[wire.Record],
        cursor: wire.UploadCursor | None = None,
        offers_originals: bool = False,
        status: wire.DeviceStatus | None = None,
    ) -> wire.Receipt:
        """Send a batch of records. With none, this only asks for the bank's version."""
        upload = wire.Upload(
            now=clock.device_time(),
            progress=cursor,
            status=status,
            records=records,
            offers_originals=offers_originals,
        )
        receipt = await self._post(wire.RECORDS_ROUTE, upload, wire.Receipt, self._timeout_s)
        if {*receipt.stored, *receipt.refused} != {record.id for record in records}:
            raise LinkDown(f"the receipt from {self._url} is for other records")
        return receipt

    async def share(self, original: wire.Original) -> None:
        await self._post(wire.ORIGINAL_ROUTE, original, wire.OriginalReceipt, 2 * self._timeout_s)

    async def bank_changes(self, have: str | None) -> wire.BankChanges:
        request = wire.BankRequest(have=have)
        return await self._post(wire.BANK_ROUTE, request, wire.BankChanges, _BANK_DEADLINE_S)

    async def release_piece(self, request: wire.ReleaseRequest) -> wire.ReleasePiece:
        return await self._post(wire.RELEASE_ROUTE, request, wire.ReleasePiece, _BANK_DEADLINE_S)

    async def converse(
        self, messages: Messages, respond: Respond | None = None
    ) -> AsyncGenerator[wire.Reply, None]:
        """Send a turn, and yield each reply up to and including the Done or Failed that ends it.

        Replies of unknown kinds are skipped. `respond` makes the views and photos that the bridge
        asks for.
        """
        deadline = time.monotonic() + TURN_DEADLINE_S
        async with AsyncExitStack() as stack, AsyncExitStack() as responding:
            async with self._as_link_down(TURN_DEADLINE_S):
                socket = await self._session.ws_connect(
                    self._url + wire.CONVERSATION_ROUTE,
                    heartbeat=self._timeout_s * 2 / 3,  # aiohttp waits half as long for a pong
                    timeout=aiohttp.ClientWSTimeout(ws_close=1),
                )
            stack.push_async_callback(socket.close)
            stack.callback(asyncio.create_task(self._send(socket, messages)).cancel)
            reply: wire.Reply | wire.Unknown | None = None
            while not isinstance(reply, wire.Done | wire.Failed):
                async with self._as_link_down(deadline - time.monotonic()):
                    reply = await self._receive(socket)
                if isinstance(reply, wire.DeviceRequest) and respond:
                    # The bridge may give up waiting and answer, and that must be heard at once.
                    await responding.aclose()
                    response = _response(reply, respond)
                    responding.callback(asyncio.create_task(self._send(socket, response)).cancel)
                if not isinstance(reply, wire.Unknown):
                    yield reply

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[AnnouncementSocket]:
        """Open the socket for announcements. It has pings in place of a deadline."""

        def count(size: int) -> None:
            self._bytes += size

        async with self._as_link_down(self._timeout_s):
            socket = await self._session.ws_connect(
                self._url + wire.ANNOUNCEMENTS_ROUTE,
                autoping=False,  # or the pongs would be hidden
                timeout=aiohttp.ClientWSTimeout(ws_close=1),
            )
        async with socket, self._as_link_down(None):
            yield AnnouncementSocket(socket, count)

    async def probe_conversation(self) -> None:
        """Send a message through a conversation and get one back, with nothing asked or stored."""
        async with aclosing(self.converse(_empty_message())) as replies:
            reply = await anext(replies)
        if not (isinstance(reply, wire.Failed) and "Opening" in reply.cause):
            raise LinkDown(f"what answers a conversation at {self._url} is not a bridge")

    async def _send(self, socket: aiohttp.ClientWebSocketResponse, messages: Messages) -> None:
        try:
            async for message in messages:
                data = wire.pack(message)
                self._bytes += round((len(data) + _FRAME_BYTES) * _PACKETS)
                await socket.send_bytes(data)
        except Exception as error:
            if not isinstance(error, ConnectionError):
                log.exception("A message for the bridge could not be made")
            await socket.close()  # so that `_receive` ends the turn now

    async def _receive(self, socket: aiohttp.ClientWebSocketResponse) -> wire.Reply | wire.Unknown:
        message = await socket.receive()
        if message.type is not aiohttp.WSMsgType.BINARY:
            raise LinkDown(f"the link to {self._url} broke before the answer was complete")
        self._bytes += len(message.data) + _FRAME_BYTES
        try:
            return wire.unpack(wire.AnyReply, message.data).root
        except wire.BadMessage as error:  # not a LinkDown: a retry would get the same reply
            return wire.Failed(cause=str(error)[:1000], spoken="I can't read the bridge's reply.")

    async def _post(self, route: str, body: wire.Message, kind: type[M], deadline_s: float) -> M:
        headers = {"Content-Type": wire.CONTENT_TYPE}
        sent, data = wire.pack(body), bytearray()
        async with (
            self._as_link_down(deadline_s),
            self._session.post(self._url + route, data=sent, headers=headers) as reply,
        ):
            async for piece in reply.content.iter_any():
                data += piece
                self._bytes += round(len(piece) * _PACKETS)
                if len(data) > 2 * MAX_BANK_BYTES:
                    raise wire.BadMessage("its reply has no end")
            return await asyncio.to_thread(wire.unpack, kind, bytes(data))

    async def _check_status(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        """Refuse any status but success, before aiohttp can follow a captive portal's redirect."""
        reply = await send(request)
        if reply.status in (101, 200):
            return reply
        reply.close()
        if reply.status == 401:
            raise LinkDown(
                f"the bridge at {self._url} refused the token: pair this device again",
                "The bridge does not know these glasses. Pair them again.",
            )
        if reply.status == 429:
            raise LinkDown(f"the bridge at {self._url} asks for a pause", "The bridge is busy.")
        raise LinkDown(f"{self._url} answered {reply.status} {reply.reason}")

    @asynccontextmanager
    async def _as_link_down(self, deadline_s: float | None) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(deadline_s):
                yield
        except TimeoutError as error:
            raise LinkDown(f"the bridge at {self._url} did not answer in time") from error
        except aiohttp.ClientConnectorCertificateError as error:
            raise LinkDown(
                f"cannot trust {self._url}: {error.certificate_error}",
                "I can't trust the bridge's certificate. My clock may not be set yet.",
            ) from error
        except (wire.BadMessage, aiohttp.WSServerHandshakeError) as error:
            raise LinkDown(
                f"what answers at {self._url} is not a bridge; the network may want a sign-in",
                "I can't reach the bridge. This network may want a sign-in.",
            ) from error
        except (aiohttp.ClientError, OSError) as error:
            raise LinkDown(f"cannot reach the bridge at {self._url}: {error}") from error


@asynccontextmanager
async def open_client(settings: LinkSettings) -> AsyncIterator[BridgeClient]:
    tls = await asyncio.to_thread(tls_context, settings)
    async with aclosing(BridgeClient(settings, tls)) as client:
        yield client
