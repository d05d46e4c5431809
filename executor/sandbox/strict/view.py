"""Describe a file system that starts empty, and turn that into bubblewrap's arguments."""

import os
from collections.abc import Iterable
from pathlib import Path

Mount = tuple[str | Path, ...]  # bwrap's option and its arguments, of which the last is the place
SHOWING = {False: "--ro-bind-try", True: "--bind-try"}  # by whether it is writable
MOST_LINKS = 40  # as in the kernel


def follow(path: Path) -> tuple[Path, dict[Path, str]]:
    """Return the real path, and each link on the way to it with its target."""
    real, left, links = Path("/"), list(path.parts), dict[Path, str]()
    followed = 0
    while left:
        step = Path(os.path.normpath(real / left.pop(0)))
        if os.path.islink(step) and (followed := followed + 1) <= MOST_LINKS:
            links[step] = os.readlink(step)
            left[:0] = Path(links[step]).parts
        else:
            real = step
    return real, links


def is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.parts[: len(folder.parts)] == folder.parts for folder in folders)


class View:
    """Mounts may be added in any order. The deeper one wins, and at one place the later."""

    def __init__(self, untrusted: Iterable[Path]) -> None:
        """A link in an `untrusted` folder is not followed: a sandbox could aim it at anything."""
        self._untrusted = list(untrusted)
        self._mounts: list[Mount] = []
        self._links: dict[Path, str] = {}
        self._sealed: list[Path] = []

    def add(self, mounts: Iterable[Mount]) -> None:
        self._mounts += mounts

    def show(self, *paths: Path, writable: bool = False) -> None:
        """Make those of the user's paths that exist visible, with the links that lead to them."""
        for path in filter(os.path.exists, paths):
            if real := self._reach(path):
                self._mounts.append((SHOWING[writable], real, real))

    def empty(self, *folders: Path, sealed: bool = False) -> None:
        """Put empty folders there. What is written in one lasts for one command, or is refused."""
        for real in filter(None, map(self._reach, folders)):
            if real != real.parent:  # a container's user may have / for a home
                self._mounts.append(("--tmpfs", real))
                self._sealed += [real] if sealed else []

    def hide(self, *paths: Path) -> None:
        """Cover files and folders inside something that is shown."""
        for path in paths:
            if os.path.exists(path) and not os.path.islink(path):
                self.add([("--tmpfs", path) if path.is_dir() else ("--ro-bind", os.devnull, path)])

    def arguments(self) -> list[str]:
        made: dict[Path, Mount] = {}
        kept: list[Mount] = []
        links = [("--symlink", target, link) for link, target in self._links.items()]
        for mount in sorted([*self._mounts, *links], key=lambda it: len(Path(it[-1]).parts)):
            place = Path(mount[-1])
            above = next((made[it] for it in (place, *place.parents) if it in made), ("--tmpfs",))
            if _has_room(mount, above) and not _repeats(mount, above):
                made[place] = mount
                kept.append(mount)
        sealed = [it for it in self._sealed if it in made and not _is_the_users(made[it])]
        kept += [("--remount-ro", folder) for folder in (*sealed, "/")]
        return [str(word) for mount in kept for word in mount]

    def _reach(self, path: Path) -> Path | None:
        real, links = follow(path)
        if any(is_within(link.parent, self._untrusted) for link in links):
            return None
        self._links |= links
        return real


def _has_room(mount: Mount, above: Mount) -> bool:
    """Whether it can be made without adding to the user's folders or following a planted link."""
    place = Path(mount[-1])
    if "bind" not in str(above[0]):
        return True
    if mount[0] == "--symlink":
        return False
    source = Path(above[1]).resolve() / place.relative_to(above[-1])
    is_ours = above[0] == "--bind"
    return source.resolve() == source and (is_ours or source.exists())


def _repeats(mount: Mount, above: Mount) -> bool:
    """Whether both show the user's own files in the same way. Each mount costs a millisecond."""
    return mount[0] == above[0] and _is_the_users(mount) and _is_the_users(above)


def _is_the_users(mount: Mount) -> bool:
    return mount[0] in SHOWING.values() and mount[1] == mount[2]
