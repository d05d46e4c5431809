"""Accept a command's connections, on a thread that lasts as long as the command."""

import asyncio
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from threading import Thread

from executor.sandbox.network.proxy import dropping, serve_port, serve_proxy
from executor.sandbox.network.route import Refused, Routes
from executor.sandbox.network.rules import Address

MOST_CONNECTIONS = 128  # on a port; more wait, so that no command uses up the executor's files
RETRY_SECONDS = 0.1
LAST_WORDS_SECONDS = 0.05  # for what a command sent just before it ended


@contextmanager
def serving(folder: Path, routes: Routes, proxy_port: int) -> Iterator[Path]:
    """Yield the path of a socket in the folder, to which `enter.py` hands its listeners."""
    name = f".vc-{secrets.token_hex(8)}"
    with ExitStack() as stack:
        stack.callback(os.close, descriptor := os.open(folder, os.O_PATH))
        path = Path(f"/proc/self/fd/{descriptor}", name)  # the real one may be too long
        handover = stack.enter_context(socket.socket(socket.AF_UNIX))
        handover.bind(str(path))
        stack.callback(_remove, path)
        handover.listen()
        loop = stack.enter_context(closing(asyncio.new_event_loop()))
        ended = asyncio.Event()
        work = _Server(routes, proxy_port).run(handover, path, ended)
        thread = Thread(target=loop.run_until_complete, args=[work], name="proxy", daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(loop.call_soon_threadsafe, ended.set)
        yield folder / name


class _Server:
    def __init__(self, routes: Routes, proxy_port: int) -> None:
        self._routes, self._proxy_port = routes, proxy_port
        self._tasks = asyncio.TaskGroup()
        self._sockets = ExitStack()
        self._clients: dict[asyncio.Task[None], socket.socket] = {}

    async def run(self, handover: socket.socket, path: Path, ended: asyncio.Event) -> None:
        with self._sockets:
            async with self._tasks:
                self._tasks.create_task(self._take_listeners(handover, path))
                await ended.wait()
                if self._clients:
                    await asyncio.wait(self._clients, timeout=LAST_WORDS_SECONDS)
                for task in asyncio.all_tasks() - {asyncio.current_task()}:
                    task.cancel()

    async def _take_listeners(self, handover: socket.socket, path: Path) -> None:
        """Take them from the first caller alone, who calls before the command has started."""
        with await _accept(handover) as caller:
            _remove(path)
            while await _readable(caller) and (passed := socket.recv_fds(caller, 1, 1)[1]):
                listener = self._sockets.enter_context(socket.socket(fileno=passed[0]))
                self._tasks.create_task(self._listen(listener))

    async def _listen(self, listener: socket.socket) -> None:
        address = Address(*listener.getsockname()[:2])
        places = asyncio.Semaphore(MOST_CONNECTIONS)
        while await places.acquire():
            client = await _accept(listener)
            task = self._tasks.create_task(self._serve(client, address))
            self._clients[task] = client
            task.add_done_callback(lambda done: self._clients.pop(done).close())
            task.add_done_callback(lambda _: places.release())

    async def _serve(self, client: socket.socket, address: Address) -> None:
        with suppress(OSError, Refused):  # the client sees its connection end
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with dropping(stream := await asyncio.open_connection(sock=client)):
                if address.port == self._proxy_port:
                    await serve_proxy(stream, self._routes)
                else:
                    await serve_port(stream, address, self._routes)


async def _accept(listener: socket.socket) -> socket.socket:
    listener.setblocking(False)
    while True:
        await _readable(listener)
        with suppress(OSError):  # the client has left, or we are out of files for now
            return listener.accept()[0]
        await asyncio.sleep(RETRY_SECONDS)


async def _readable(source: socket.socket) -> bool:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(source, ready.set)
    try:
        return await ready.wait()
    finally:
        loop.remove_reader(source)


def _remove(path: Path) -> None:
    with suppress(OSError):  # the command may have put anything there; it goes with the sandbox
        path.unlink()
