"""Addresses, and the rules that allow them: `name`, `*.name` or `name:port`."""

import re
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import NamedTuple, Self
from urllib.parse import urlsplit

LOOPBACK = "localhost"
LOOPBACK_NUMBERS = ("127.0.0.1", "::1")
LOOPBACK_NAMES = (LOOPBACK, *LOOPBACK_NUMBERS, "0.0.0.0")
USUAL_PORTS = {"http": 80, "https": 443}
PLAIN_HOST = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63}){0,15}|[0-9a-f:.]{2,45}")


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> Self:
        """Return where a URL or a `host:port` leads. Raise `ValueError` if it is neither."""
        parts = urlsplit(url if "://" in url else f"http://{url}")
        host = (parts.hostname or "").removesuffix(".")
        if not PLAIN_HOST.fullmatch(host):
            raise ValueError("the address names no host")
        return cls(host, parts.port or USUAL_PORTS.get(parts.scheme, 443))

    @property
    def rule(self) -> str:
        """The entry of `allow_hosts` that allows it."""
        is_usual = self.port in USUAL_PORTS.values() and not self.is_loopback
        return str(self).rpartition(":")[0] if is_usual else str(self)

    @property
    def is_loopback(self) -> bool:
        return self.host in LOOPBACK_NAMES

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Rule(NamedTuple):
    host: str
    port: int | None = None  # without one, any

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = urlsplit(f"//{text}")
        return cls((parts.hostname or "").removesuffix("."), parts.port)

    @property
    def is_loopback(self) -> bool:
        return self.host in LOOPBACK_NAMES

    def allows(self, address: Address) -> bool:
        is_below = self.host.startswith("*.") and address.host.endswith(self.host[1:])
        is_named = _one_name(self.host) == _one_name(address.host)
        return (is_below or is_named) and self.port in (None, address.port)

    def may_lead_to(self, number: str) -> bool:
        """Whether a name that it allows may resolve to this IP address.

        A company's mirror has a private address, so that is fine. But whoever controls a name must
        not aim it at a cloud's metadata service, nor a name that nobody listed at this machine.
        """
        found = as_number(number)
        if found is None or found == as_number(self.host):
            return True
        if found.is_loopback or found.is_unspecified:
            return not self.host.startswith("*.") or self.host.endswith(f".{LOOPBACK}")
        return not found.is_link_local


def rules_for(urls: list[str]) -> set[Rule]:
    """Return a rule for each URL's host and port. A URL with a placeholder for a host has none."""
    rules = set()
    for url in urls:
        with suppress(ValueError):
            rules.add(Rule(*Address.of(url)))
    return rules


def as_number(host: str) -> IPv4Address | IPv6Address | None:
    try:
        number = ip_address(host)
    except ValueError:
        return None
    return getattr(number, "ipv4_mapped", None) or number


def _one_name(host: str) -> str:
    return LOOPBACK if host in LOOPBACK_NAMES else host
