"""Work out which paths can change the result of a project's gates.

A path too many costs a needless gate run, and one too few lets a fault land. So any mention counts.
"""

import os
import re
from collections import defaultdict
from functools import cached_property
from posixpath import basename, join, normpath

from executor.landing.guard.languages import is_prose
from executor.proposal.checkout import Checkout, folder_of, is_within, upwards
from executor.proposal.project import Project
from storage.errors import GitError
from storage.workspace import FOLDER

_GREP = ("grep", "-IozE", "--no-line-number", "--no-column", "--no-color", "--no-full-name")
_RELATIVE_PATH = r"(\.\.[/\\]+)+[A-Za-z0-9_@./\\-]*"
_NAME = re.compile(
    r"""(?m)(?:(?:^|\{)\s*"?name"?\s*[:=]\s*["']|^module |\bapp: :"""
    r"""|(?:</parent>|</modelVersion>(?![\s\S]*</parent>))[\s\S]*?<artifactId>)([\w@/.-]+)"""
)
_OF_NO_CONCERN = re.compile(r"\.git(ignore|attributes|lab-ci\.yml)|vc\.toml|CODEOWNERS")


class Dependencies:
    def __init__(self, checkout: Checkout, projects: list[Project]) -> None:
        self._checkout, self._projects = checkout, projects
        self._folders = {it.folder for it in projects} - {"."}
        self._direct: dict[str, set[str]] = {}

    def needed_by(self, folder: str) -> set[str]:
        """Return the folder, and all that it depends on, directly or not."""
        needed = [folder]
        for path in needed:  # it grows
            needed += sorted(self._directly(path).difference(needed))
        return set(needed)

    def paths(self, folder: str) -> list[str]:
        """Return a gate's `paths`: none if any change may concern it."""
        needed = self.needed_by(folder)
        if "." in needed or self._checkout.place != ".":  # what lies outside is not known
            return []
        above = {it for path in needed for it in upwards(path)[1:]}
        needed |= {path for it in above for path in self._settings[it]}
        outermost = (it for it in needed if needed.isdisjoint(upwards(it)[1:]))
        return sorted(outermost, key=lambda it: (it != folder, it in self._checkout.files, it))

    def _directly(self, folder: str) -> set[str]:
        if folder not in self._direct:
            mentioned = (it for file, it in self._mentions if is_within(file, folder))
            outside = {self._whole(it) for it in mentioned if not is_within(it, folder)}
            self._direct[folder] = outside | self._by_name(folder)
        return self._direct[folder]

    def _by_name(self, folder: str) -> set[str]:
        texts = " ".join(self._manifests(it) for it in self._projects if it.folder == folder)
        words = set(re.findall(r"[\w@/.-]+", _plain(texts)))
        return {other for name, other in self._names if name in words and other != folder}

    def _whole(self, path: str) -> str:
        """Return the project that holds the path: a file there depends on its neighbours."""
        return next((it for it in upwards(path) if it in self._folders), path)

    def _manifests(self, project: Project) -> str:
        paths = (normpath(join(project.folder, name)) for name in project.found.manifests)
        return "\n".join(map(self._checkout.text, paths))

    @cached_property
    def _names(self) -> list[tuple[str, str]]:
        named = ((_NAME.findall(self._manifests(it)), it.folder) for it in self._projects)
        return [(_plain(name), folder) for names, folder in named for name in names]

    @cached_property
    def _settings(self) -> dict[str, list[str]]:
        """By folder, the files that projects below may share: lock files, a linter's settings."""
        found = defaultdict(list)
        for path in self._checkout.files:
            if not (is_prose(path) or _OF_NO_CONCERN.fullmatch(basename(path))):
                found[folder_of(path)].append(path)
        return found

    @cached_property
    def _mentions(self) -> set[tuple[str, str]]:
        """Each file with what it points to, by a link or by a path that starts with `../`."""
        checkout = self._checkout
        found = checkout.git.attempt(*_GREP, _RELATIVE_PATH, "--", f":!{FOLDER}")
        if found.status > 1:
            raise GitError(f"`git grep` failed: {found.error}")
        pairs = {line.partition("\0")[::2] for line in found.output.split("\n") if line}
        links = (path for path in checkout.files if os.path.islink(checkout.root / path))
        pairs |= {(path, os.readlink(checkout.root / path)) for path in links}
        return {
            (file, target)
            for file, mention in pairs
            if not is_prose(file) and (target := self._resolve(file, mention))
        }

    def _resolve(self, file: str, mention: str) -> str | None:
        """Return what is meant. An import names no suffix, so its folder stands in for it."""
        path = normpath(join(folder_of(file), mention.replace("\\", "/")))
        if path in self._checkout.files or path in self._checkout.folders:
            return path
        return next((it for it in upwards(path)[:-1] if it in self._checkout.folders), None)


def _plain(name: str) -> str:
    return name.lower().replace("_", "-")
