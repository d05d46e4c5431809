"""Describe a file system that starts empty, and turn that into bubblewrap's arguments.

This runs for every command, so it works on strings: `pathlib` made it five times as slow.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from storage.files import AnyPath

Mount = tuple[str | Path, ...]  # bwrap's option and its arguments, of which the last is the place
Words = tuple[str, ...]
SHOWING = {False: "--ro-bind-try", True: "--bind-try"}  # by whether it is writable
MOST_LINKS = 40  # as in the kernel


def follow(path: AnyPath) -> tuple[str, dict[str, str]]:
    """Return the real path, and each link on the way to it with its target."""
    real, left, links = "/", os.fspath(path).split("/"), dict[str, str]()
    followed = 0
    while left:
        step = os.path.normpath(os.path.join(real, left.pop(0)))
        if os.path.islink(step) and (followed := followed + 1) <= MOST_LINKS:
            links[step] = target = os.readlink(step)
            left[:0] = target.split("/")
            real = "/" if os.path.isabs(target) else real
        else:
            real = step
    return real, links


def is_within(path: AnyPath, folders: Iterable[AnyPath]) -> bool:
    return f"{path}/".startswith(tuple(f"{folder}".rstrip("/") + "/" for folder in folders))


class View:
    """Mounts may be added in any order. The deeper one wins, and at one place the later."""

    def __init__(self, untrusted: Iterable[Path]) -> None:
        """A link in an `untrusted` folder is not followed: a sandbox could aim it at anything."""
        self._untrusted = list(map(os.path.realpath, untrusted))
        self._mounts: list[Words] = []
        self._links: dict[str, str] = {}
        self._sealed: list[str] = []

    def add(self, mounts: Iterable[Mount]) -> None:
        self._mounts += (tuple(map(str, mount)) for mount in mounts)

    def show(self, *paths: AnyPath, writable: bool = False) -> None:
        """Make those of the user's paths that exist visible, with the links that lead to them."""
        for real in filter(None, map(self._reach, filter(os.path.exists, paths))):
            self._mounts.append((SHOWING[writable], real, real))

    def empty(self, *folders: AnyPath, sealed: bool = False) -> None:
        """Put empty folders there. What is written in one lasts for one command, or is refused."""
        for real in filter(None, map(self._reach, folders)):
            if real != "/":  # a container's user may have that for a home
                self._mounts.append(("--tmpfs", real))
                self._sealed += [real] if sealed else []

    def hide(self, *paths: AnyPath) -> None:
        """Cover files and folders inside something that is shown."""
        for path in paths:
            if os.path.exists(path) and not os.path.islink(path):
                cover = ("--tmpfs",) if os.path.isdir(path) else ("--ro-bind", os.devnull)
                self._mounts.append((*cover, os.fspath(path)))

    def arguments(self) -> list[str]:
        made: dict[str, Words] = {"/": ("--tmpfs", "/")}
        words: list[str] = []
        links = [("--symlink", target, link) for link, target in self._links.items()]
        for mount in sorted([*self._mounts, *links], key=lambda it: it[-1].rstrip("/").count("/")):
            around = mount[-1]
            while around not in made:
                around = os.path.dirname(around)
            if not _repeats(mount, made[around]) and _has_room(mount, made[around]):
                made[mount[-1]] = mount
                words += mount
        for folder in (*self._sealed, "/"):
            if made.get(folder) == ("--tmpfs", folder):
                words += ("--remount-ro", folder)
        return words

    def _reach(self, path: AnyPath) -> str | None:
        real, links = follow(path)
        if any(is_within(os.path.dirname(link), self._untrusted) for link in links):
            return None
        self._links |= links
        return real


def _has_room(mount: Words, around: Words) -> bool:
    """Whether it can be made without adding to the user's folders or following a planted link."""
    if "bind" not in around[0]:
        return True
    if mount[0] == "--symlink":
        return False
    below = os.path.relpath(mount[-1], around[-1])
    source = os.path.normpath(os.path.join(os.path.realpath(around[1]), below))
    is_ours = around[0] == "--bind"
    return os.path.realpath(source) == source and (is_ours or os.path.exists(source))


def _repeats(mount: Words, around: Words) -> bool:
    """Whether both show the user's own files in the same way. Each mount costs a millisecond."""
    is_shown = mount[0] == around[0] and mount[0] in SHOWING.values()
    return is_shown and mount[1] == mount[2] and around[1] == around[2]
