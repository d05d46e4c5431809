"""Decide whether and how an address is reached: directly, or through the user's own proxy."""

import asyncio
import socket
from base64 import b64encode
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_network
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from executor.sandbox.network.rules import LOOPBACK_NUMBERS, Address, Rule, as_number

Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]
NEXT_ADDRESS_SECONDS = 10  # for each of a host's addresses, before the next is tried


class Refused(Exception):
    """No rule allows the address."""


class UsersProxy(NamedTuple):
    url: str

    @property
    def headers(self) -> list[tuple[bytes, bytes]]:
        parts = urlsplit(self.url)
        login = b64encode(unquote_to_bytes(f"{parts.username}:{parts.password or ''}"))
        return [(b"Proxy-Authorization", b"Basic " + login)] if parts.username else []

    async def open(self) -> Stream:
        scheme = self.url.partition("://")[0].lower()
        if scheme not in ("http", "https"):
            raise OSError("your proxy is not an HTTP proxy. Name one in HTTPS_PROXY and HTTP_PROXY")
        try:
            address = Address.of(self.url)
        except ValueError:  # whose message may quote the login
            raise OSError("the address of your proxy is not a URL") from None
        return await asyncio.open_connection(*address, ssl=scheme == "https")


@dataclass
class Routes:
    rules: Collection[Rule]
    variables: Mapping[str, str]  # the user's, which name their proxy
    on_refusal: Callable[[Address], None]
    _refused: set[Address] = field(default_factory=set)

    async def open(self, address: Address, scheme: str) -> tuple[Stream, UsersProxy | None]:
        """Connect to the address, or to the user's proxy for it. Raise `Refused` or `OSError`."""
        rules = [rule for rule in self.rules if rule.allows(address)]
        if rules and (proxy := self.users_proxy(address, scheme)):
            return await proxy.open(), proxy
        # A refused name is not even looked up: the question would carry data out.
        found = await _resolve(address) if rules else []
        if numbers := [it for it in found if any(rule.may_lead_to(it) for rule in rules)]:
            return await _open_first(numbers, address.port), None
        if address not in self._refused:
            self._refused.add(address)
            self.on_refusal(address)
        raise Refused

    def users_proxy(self, address: Address, scheme: str) -> UsersProxy | None:
        url = self._variable(f"{scheme}_proxy") or self._variable("all_proxy")
        exempt = self._variable("no_proxy").replace(",", " ").lower().split()
        if not url or address.is_loopback or any(_exempts(it, address) for it in exempt):
            return None
        return UsersProxy(url if "://" in url else f"http://{url}")

    def _variable(self, name: str) -> str:
        return self.variables.get(name) or self.variables.get(name.upper(), "")


def _exempts(entry: str, address: Address) -> bool:
    """Whether an entry of NO_PROXY covers the address: `*`, a domain, or a range of numbers."""
    with suppress(ValueError):
        numbers, number = ip_network(entry, strict=False), as_number(address.host)
        return number is not None and number in numbers
    domain = "." + entry.lstrip("*.")
    return entry == "*" or any(f".{it}".endswith(domain) for it in (address.host, address))


async def _resolve(address: Address) -> list[str]:
    if address.is_loopback:
        return sorted(LOOPBACK_NUMBERS, key=lambda number: number != address.host)
    found = await asyncio.get_running_loop().getaddrinfo(*address, type=socket.SOCK_STREAM)
    return [str(place[0]) for *_, place in found]


async def _open_first(numbers: list[str], port: int) -> Stream:
    """Connect to the very numbers that were checked: a second look-up might give others."""
    for number in numbers[:-1]:
        with suppress(OSError):
            async with asyncio.timeout(NEXT_ADDRESS_SECONDS):
                return await asyncio.open_connection(number, port)
    return await asyncio.open_connection(numbers[-1], port)
