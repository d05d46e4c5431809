"""Give a command in a private network its only ways out: a proxy, and chosen loopback ports."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

import psutil

from executor.configuration.settings import FIRST_OPEN_PORT
from executor.process.running import Command
from executor.project.repository import Repository
from executor.sandbox.network.models import model_urls
from executor.sandbox.network.packages import package_urls
from executor.sandbox.network.route import Routes
from executor.sandbox.network.rules import LOOPBACK, LOOPBACK_NAMES, Address, Rule, rules_for
from executor.sandbox.network.server import serving

__all__ = ["Address", "connected", "ports_in_use"]

ENTER = Path(__file__).with_name("enter.py")
PROXY_PORT = 61080  # above those that Linux hands out, such as `VC_PORT`


@contextmanager
def connected(
    project: Repository,
    command: Command,
    *,
    scratch: Path,
    on_refusal: Callable[[Address], None] = lambda _: None,
) -> Iterator[Command]:
    """Give the command to run in the private network, and serve it meanwhile.

    It must see `scratch`, and no other sandbox may. `on_refusal` hears of each refused address
    once, on another thread.
    """
    users = {**os.environ, **project.settings.sandbox.env}
    rules = _rules(project, users)
    if command.agent:
        defined = project.settings.agents.get(command.agent)
        kind = project.settings.kind_of(command.agent)
        # Not the command's own arguments, which may hold an issue's text.
        words = [defined.command or "", *defined.args] if defined else []
        rules |= rules_for(model_urls(kind, command.env, project.root, words))
    ports = _forwarded(rules)
    proxy_port = next(port for port in count(PROXY_PORT) if port not in ports)
    with serving(scratch, Routes(rules, users, on_refusal), proxy_port) as handover:
        listed = ",".join(map(str, [proxy_port, *ports]))
        argv = [sys.executable, "-I", "-S", str(ENTER), str(handover), listed, *command.argv]
        yield replace(command, argv=argv, env=_with_our_proxy(command.env, proxy_port))


def ports_in_use() -> set[int]:
    listening = (it.laddr for it in psutil.net_connections("tcp") if it.status == "LISTEN")
    return {it.port for it in listening if it}


def _rules(project: Repository, variables: Mapping[str, str]) -> set[Rule]:
    settings = project.settings.sandbox
    return {
        *map(Rule.parse, settings.allow_hosts),
        *(Rule(LOOPBACK, port) for port in settings.ports),
        *rules_for(package_urls(project.root, project.folder, variables)),
    }


def _forwarded(rules: set[Rule]) -> set[int]:
    """Return the allowed ports of this machine's loopback.

    Clients skip the proxy for `localhost`, so that a test reaches the servers that it starts. The
    machine's own must therefore be there too. A rule without a port means those in use now.
    """
    ports = {rule.port for rule in rules if rule.is_loopback}
    if None in ports:
        ports |= ports_in_use()
    return {port for port in ports if port and port >= FIRST_OPEN_PORT}


def _with_our_proxy(variables: Mapping[str, str], port: int) -> dict[str, str]:
    """Replace the user's proxy, whose address may hold a login."""
    url, direct = f"http://127.0.0.1:{port}", ",".join(LOOPBACK_NAMES)
    ours = {"http_proxy": url, "https_proxy": url, "no_proxy": direct}
    kept = {name: it for name, it in variables.items() if not name.upper().endswith("_PROXY")}
    java = [f"-D{it}.proxyHost=127.0.0.1 -D{it}.proxyPort={port}" for it in ("http", "https")]
    java.append("-Daether.connector.http.useSystemProperties=true")
    return {
        **kept,
        **ours,
        **{name.upper(): value for name, value in ours.items()},
        # These take no notice of the usual variables.
        "NODE_USE_ENV_PROXY": "1",
        **dict.fromkeys(("YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"), url),
        **{it: " ".join([kept.get(it, ""), *java]) for it in ("MAVEN_OPTS", "GRADLE_OPTS")},
    }
