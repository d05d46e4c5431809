"""Show a strictly confined command the repository's history, and git's settings less logins."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from executor.configuration import secrets
from executor.configuration.globs import name_matches
from executor.project import Project
from executor.sandbox.git_logins import without_logins
from executor.sandbox.hooks import find_hooks
from executor.sandbox.private_git import private_git
from executor.sandbox.record import Record
from executor.sandbox.strict.view import View
from executor.sandbox.worktree import Worktree
from storage.files import content_of
from storage.git import Git

# Not the whole folder: if git replaced `config` meanwhile, a mount over it would come off.
PARTS = ("HEAD", "refs", "packed-refs", "reftable", "shallow", "info", "hooks", "objects", "lfs")
# Any program may keep a token in git's settings, so only these are passed on.
SETTINGS = (
    *("core.*", "extensions.*", "user.name", "user.email", "init.defaultbranch", "safe.*"),
    *("remote.*.url", "remote.*.fetch", "remote.*.promisor", "remote.*.partialclonefilter"),
    *("branch.*", "submodule.*", "filter.*", "diff.*", "merge.*", "protocol.*", "index.*"),
    *("commit.cleanup", "url.*.insteadof", "http.sslcainfo", "hooks.*"),
)
NEVER = (
    *("core.sshcommand", "core.askpass", "core.fsmonitor", "*token*", "*secret*", "*password*"),
    "required",  # of a filter: without its key, which is out of sight, `git status` would fail
)


def show_repository(view: View, project: Project, record: Record) -> None:
    git_dir = project.git_dir.resolve()
    view.empty(project.git_dir, sealed=True)
    view.show(*(git_dir / name for name in PARTS), *_stores(project))
    (_, _, original), *copies = private_git(git_dir, Worktree(project, record))
    stores = ("objects", "lfs")
    view.add([*(("--ro-bind-try", git_dir / it, original / it) for it in stores), *copies])
    own, users = _settings(project, record)
    for name, text in (("config", own), (global_settings(record).name, users)):
        (original.parent / name).write_bytes(text)
    view.add([("--ro-bind", original.parent / "config", git_dir / "config")])


def global_settings(record: Record) -> Path:
    """Return the file that takes the place of `~/.gitconfig`, for one command."""
    return record.private_git_dir.with_name("global")


def hooks_folder(project: Project, record: Record) -> Path:
    """Return where the hooks are, without starting git in the usual case."""
    is_moved = any(it.startswith("core.hookspath") for it in _listed(project.root, record.name))
    return find_hooks(project).folder if is_moved else project.git_dir / "hooks"


@lru_cache(maxsize=64)
def _listed(root: Path, _sandbox: str) -> list[str]:
    """Return each setting's scope, and then the setting. Git is asked once for a sandbox."""
    return Git(root).entries("config", "--list", "--show-scope")


def _settings(project: Project, record: Record) -> tuple[bytes, bytes]:
    """Return the repository's settings and the user's, with whatever they include."""
    texts = dict.fromkeys(("local", "global"), "")
    listed = _listed(project.root, record.name)
    for scope, entry in zip(listed[::2], listed[1::2], strict=True):
        key, has_value, value = entry.partition("\n")
        is_wanted = name_matches(key, SETTINGS) and not name_matches(key.split(".")[-1], NEVER)
        if scope in texts and is_wanted and key not in NEVER and not secrets.holds_one(entry):
            texts[scope] += _as_text(key, value if has_value else "true")
    own, users = (without_logins(os.fsencode(text)) for text in texts.values())
    return own, users


def _as_text(key: str, value: str) -> str:
    def quoted(text: str) -> str:
        return '"' + text.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n") + '"'

    section, *middle, name = key.split(".")
    heading = f"{section} {quoted('.'.join(middle))}" if middle else section
    return f"[{heading}]\n\t{name} = {quoted(value)}\n"


def _stores(project: Project) -> Iterator[Path]:
    """Yield the objects of submodules, and those that any of the stores borrows."""
    found = [project.git_dir / "objects"]
    for modules in (project.git_dir / "modules", project.state / "modules"):
        for folder, inside, files in os.walk(modules):
            if "HEAD" in files and "objects" in inside:
                found += [Path(folder, "objects"), Path(folder, "lfs")]
                inside[:] = {"modules"} & set(inside)
    for store in found:
        yield store
        lines = os.fsdecode(content_of(store / "info/alternates")).splitlines()
        borrowed = (store / line for line in lines if line and not line.startswith("#"))
        found += (it for it in borrowed if it.resolve() not in map(Path.resolve, found))
