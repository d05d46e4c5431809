"""Find a checkout's git directories and its repository's other checkouts, without starting git."""

import os
from os.path import basename, dirname, exists, isdir, isfile, join

from storage import sandbox_marker

UNFINISHED_MARKS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
LONGEST_POINTER = 2**16
SETTINGS_FILE = "vc.toml"


def git_dir(checkout: str) -> str:
    entry = join(checkout, ".git")
    return _follow(entry, prefix="gitdir: ") if isfile(entry) else entry


def common_git_dir(checkout: str) -> str:
    own = git_dir(checkout)
    pointer = join(own, "commondir")
    return _follow(pointer) if isfile(pointer) else own


def is_linked(checkout: str) -> bool:
    return git_dir(checkout) != common_git_dir(checkout)


def is_midway(checkout: str) -> bool:
    return any(exists(join(git_dir(checkout), mark)) for mark in UNFINISHED_MARKS)


def is_bare(common: str) -> bool:
    return (_core_setting(common, "bare") or "").lower() in ("true", "yes", "on", "1")


def main_checkout(checkout: str) -> str:
    """Return the checkout that a linked worktree was made from. A bare repository has none, so each
    of its worktrees stands for itself, unless the settings lie beside `.git`."""
    common = common_git_dir(checkout)
    if is_bare(common):
        if basename(common) == ".git" and isfile(join(dirname(common), SETTINGS_FILE)):
            return checkout if isfile(join(checkout, SETTINGS_FILE)) else dirname(common)
        return checkout if is_linked(checkout) else next(iter(worktrees(common)), checkout)
    if not is_linked(checkout):
        return checkout
    if (noted := _text(_main_note(common))) and git_dir(noted) == common:
        return noted
    if basename(common) == ".git":
        return dirname(common)
    named = _core_setting(common, "worktree")  # as in a submodule
    return os.path.normpath(join(common, named)) if named else checkout


def worktrees(common: str) -> list[str]:
    """Return the linked worktrees, except sandboxes: the one that holds the tracker first, else the
    one on the default branch, then the oldest."""
    if not isdir(records := join(common, "worktrees")):
        return []
    chosen, default = _text(_choice(common)), _text(join(common, "HEAD"))
    ranked = []
    for record in os.scandir(records):
        checkout = dirname(_follow(join(record.path, "gitdir")))
        if isfile(join(checkout, ".git")) and not sandbox_marker.is_sandbox(dirname(checkout)):
            rank = record.name != chosen, _text(join(record.path, "HEAD")) != default
            ranked.append((*rank, os.stat(join(checkout, ".git")).st_mtime_ns, checkout))
    return [checkout for *_, checkout in sorted(ranked)]


def prefer(checkout: str) -> None:
    """Keep this worktree first in `worktrees`, whatever branch it switches to."""
    _write(_choice(common_git_dir(checkout)), basename(git_dir(checkout)))


def note_if_main(checkout: str) -> None:
    """Record a checkout made with `--separate-git-dir`, to which git keeps no way back."""
    common = common_git_dir(checkout)
    is_apart = isfile(join(checkout, ".git")) and not is_linked(checkout) and not is_bare(common)
    if is_apart and not _core_setting(common, "worktree"):
        _write(_main_note(common), checkout)


def _main_note(common: str) -> str:
    return join(common, "vc", "main-checkout")


def _choice(common: str) -> str:
    return join(common, "vc", "tracker-worktree")


def _core_setting(common: str, name: str) -> str | None:
    settings = "\n".join(_text(join(common, file)) for file in ("config", "config.worktree"))
    if name not in settings:
        return None
    values = [line.partition("=") for line in settings.splitlines() if name in line]
    return next((it.strip(' \t"') for key, _, it in reversed(values) if key.strip() == name), None)


def _follow(pointer: str, prefix: str = "") -> str:
    return os.path.normpath(join(dirname(pointer), _text(pointer).removeprefix(prefix)))


def _write(path: str, text: str) -> None:
    os.makedirs(dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(os.fsencode(text))


def _text(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(LONGEST_POINTER)).strip()
    except (FileNotFoundError, NotADirectoryError):
        return ""
