"""Read CI for a folder that has its own `vc.toml`: the files for that lie at the top."""

from collections.abc import Iterable
from dataclasses import replace
from posixpath import relpath
from typing import TypeVar

from executor.gates.ci import Check, Ci, Install, Unused, read_ci
from executor.proposal.checkout import Checkout, is_within

CommandT = TypeVar("CommandT", Check, Install)


def ci_of(checkout: Checkout) -> Ci:
    """Return what the repository's CI runs in this folder, or else what the folder offers."""
    if (place := checkout.place) == ".":
        return read_ci(checkout.root)
    whole = read_ci(checkout.root.parents[place.count("/")])
    if not (checks := _inside(whole.checks, place)):
        return read_ci(checkout.root)
    sources = {check.source for check in checks}
    above = (it for it in whole.checks if it.cwd != place and is_within(place, it.cwd))
    lost = [Unused(it.source, it.command, "it runs above this folder", True) for it in above]
    return replace(
        whole,
        checks=checks,
        installs=_inside(whole.installs, place),
        unused=(*lost, *(it for it in whole.unused if it.source in sources or it.is_check)),
        services=tuple(it for it in whole.services if it.source in sources),
    )


def _inside(commands: Iterable[CommandT], place: str) -> tuple[CommandT, ...]:
    inside = (it for it in commands if is_within(it.cwd, place))
    return tuple(replace(it, cwd=relpath(it.cwd, place)) for it in inside)
