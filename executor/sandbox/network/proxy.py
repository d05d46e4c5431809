"""Serve one connection of a sandbox: a request to the proxy, or one to a forwarded port."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from urllib.parse import urlsplit

import h11

from executor.sandbox.network.route import Refused, Routes, Stream, UsersProxy
from executor.sandbox.network.rules import Address

CHUNK = 1 << 16
CLOSE = (b"Connection", b"close")
NOT_PASSED_ON = (b"host", b"connection", b"keep-alive", b"upgrade", b"proxy-")


class Peer:
    """One end of an HTTP exchange."""

    def __init__(self, stream: Stream, our_role: type[h11.CLIENT | h11.SERVER]) -> None:
        self.reader, self.writer = stream
        self.http = h11.Connection(our_role)

    async def receive(self) -> object:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            self.http.receive_data(await self.reader.read(CHUNK))
        return event

    async def send(self, event: h11.Event) -> None:
        self.writer.write(self.http.send(event) or b"")
        await self.writer.drain()


@contextmanager
def dropping(stream: Stream) -> Iterator[None]:
    """Close the connection on exit, with no wait for a peer that has stopped reading."""
    transport = stream[1].transport
    if transport.can_write_eof():  # TLS has buffers of its own
        transport.set_write_buffer_limits(0)  # so that what was drained has been sent
    try:
        yield
    finally:
        transport.abort()


async def serve_port(client: Stream, address: Address, routes: Routes) -> None:
    server, _ = await routes.open(address, "tcp")
    with dropping(server):
        await _join(client, server)


async def serve_proxy(stream: Stream, routes: Routes) -> None:
    """Serve a single request, so that no second one follows it unchecked."""
    client = Peer(stream, h11.SERVER)
    try:
        if not isinstance(request := await client.receive(), h11.Request):
            return
        is_tunnel, target = request.method == b"CONNECT", request.target.decode()
        if not is_tunnel and not target.startswith("http://"):
            raise ValueError("it takes CONNECT, or a whole http:// address")
        address = Address.of(target)
        opened, proxy = await routes.open(address, "https" if is_tunnel else "http")
        with dropping(opened):
            server = Peer(opened, h11.CLIENT)
            if is_tunnel:
                await _tunnel(client, server, address, proxy)
            else:
                await _exchange(client, server, _passed_on(request, address, proxy))
    except Refused:
        cure = f'To allow it, add "{address.rule}" to allow_hosts under [sandbox] in vc.toml'
        await _fail(client, HTTPStatus.FORBIDDEN, f"vc's sandbox may not reach {address}. {cure}")
    except ValueError as error:
        await _fail(client, HTTPStatus.BAD_REQUEST, f"vc's proxy cannot read this: {error}")
    except (OSError, h11.ProtocolError) as error:
        await _fail(client, HTTPStatus.BAD_GATEWAY, f"vc's proxy got no answer: {error}")


async def _tunnel(client: Peer, server: Peer, address: Address, proxy: UsersProxy | None) -> None:
    if proxy:
        headers = [(b"Host", str(address).encode()), *proxy.headers]
        await server.send(h11.Request(method="CONNECT", target=str(address), headers=headers))
        await server.send(h11.EndOfMessage())
        answer = await server.receive()
        if server.http.their_state is not h11.SWITCHED_PROTOCOL:
            raise OSError(f"your own proxy answered {getattr(answer, 'status_code', 'nothing')}")
    await client.send(h11.Response(status_code=200, headers=[], reason="OK"))
    server.writer.write(client.http.trailing_data[0])
    client.writer.write(server.http.trailing_data[0])
    await _join((client.reader, client.writer), (server.reader, server.writer))


def _passed_on(request: h11.Request, address: Address, proxy: UsersProxy | None) -> h11.Request:
    """Rebuild the request from the checked address, so that nobody can read another out of it."""
    parts, host = urlsplit(request.target.decode()), str(address).removesuffix(":80")
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    headers = [(b"Host", host.encode()), *_headers(request), *(proxy.headers if proxy else ())]
    target = f"http://{host}{path}" if proxy else path
    return h11.Request(method=request.method, target=target, headers=headers)


def _headers(head: h11.Request | h11.Response) -> list[tuple[bytes, bytes]]:
    pairs = head.headers.raw_items()
    return [*(it for it in pairs if not it[0].lower().startswith(NOT_PASSED_ON)), CLOSE]


async def _exchange(client: Peer, server: Peer, request: h11.Request) -> None:
    async def upload() -> None:
        with suppress(OSError, h11.ProtocolError):  # the server may answer without reading it all
            await _relay(client, server)
            await client.reader.read(1)
        if client.reader.at_eof() or client.reader.exception():
            server.writer.close()  # or a model would go on answering a client that has left

    await server.send(request)
    uploading = asyncio.create_task(upload())
    try:
        await _relay(server, client)
    finally:
        uploading.cancel()


async def _relay(source: Peer, sink: Peer) -> None:
    """Pass on the rest of one message, each piece as it comes."""
    while isinstance(event := await source.receive(), h11.Event):
        if isinstance(event, h11.Response):
            status, reason = event.status_code, event.reason
            event = h11.Response(status_code=status, headers=_headers(event), reason=reason)
        await sink.send(event)
        if isinstance(event, h11.EndOfMessage | h11.ConnectionClosed):
            return


async def _join(one: Stream, other: Stream) -> None:
    await asyncio.gather(_copy(one[0], other[1]), _copy(other[0], one[1]))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while chunk := await reader.read(CHUNK):
        writer.write(chunk)
        await writer.drain()
    writer.write_eof() if writer.can_write_eof() else writer.close()


async def _fail(client: Peer, status: HTTPStatus, why: str) -> None:
    """Say why, unless the answer has begun. Then the client sees it break off."""
    body = f"{why}.\n".encode()
    headers = [(b"Content-Type", b"text/plain"), (b"Content-Length", b"%d" % len(body)), CLOSE]
    with suppress(h11.LocalProtocolError):
        await client.send(h11.Response(status_code=status, headers=headers, reason=status.phrase))
        await client.send(h11.Data(body))
