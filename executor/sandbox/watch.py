"""Warn when the user's checkout changes while an unconfined command runs.

Nothing is put back, since the user may have done it.
"""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from executor.project.repository import Repository
from executor.project.store import Store
from executor.sandbox.locations import linked_worktrees, tracker_parts
from executor.sandbox.record import Record
from storage.files import content_of
from storage.ledger import runs
from storage.terminal import some_of

MOST_NAMED = 10
STASH = "refs/stash"
STATUS = ("--porcelain", "--no-renames", "--untracked-files=all", "--ignored=matching")


@dataclass(frozen=True)
class _State:
    files: Mapping[str, object]
    hooks: Mapping[str, object]
    refs: Mapping[str, str]
    stashes: Mapping[str, str]  # each one's message, by its commit
    config: bytes


@contextmanager
def watching(
    project: Store, record: Record, log: Path, command: str = "an unconfined command"
) -> Iterator[None]:
    """Warn of any change, on the sandbox's run. `log` is that of the command."""
    sandbox_root = Path(record.folder).parent
    before = _look(project, sandbox_root)
    yield
    after = _look(project, sandbox_root)
    if changes := [*_changes(before, after), *_config_change(project, before, after, log)]:
        what = f"Your checkout changed while {command} ran ({log.stem})."
        warn(project, record, what, changes)


def warn(project: Store, record: Record, what: str, details: list[str]) -> None:
    with project.reading() as db:
        run = runs.find(db, record.name)
    headline = f"{what} Nothing was put back, since you may have done it."
    project.warn("\n".join([headline, *details]), run)


def _look(project: Store, sandbox_root: Path) -> _State:
    linked = {path: it for path, it in linked_worktrees(project).items() if not is_sandbox(path)}
    refs = _refs(project, linked.values())
    files: dict[str, object] = {}
    for checkout in {project.root, *linked}:
        files |= _uncommitted(project, checkout, sandbox_root)
    stashes = project.git.lines("stash", "list", "--format=%H %gs") if refs.pop(STASH, "") else []
    return _State(
        files=files,
        hooks={hook.name: stamp(hook) for hook in project.git_dir.glob("hooks/*")},
        refs=refs,
        stashes=dict(line.partition(" ")[::2] for line in stashes),
        config=(project.git_dir / "config").read_bytes(),
    )


def is_sandbox(worktree: Path) -> bool:
    """Whether it is named like a sandbox. Another executor's may be elsewhere, or half made."""
    return worktree == Record(worktree.parent.name, str(worktree.parent)).worktree


def _refs(project: Repository, worktree_records: Iterable[Path]) -> dict[str, str]:
    heads = (folder / "HEAD" for folder in (project.git_dir, *worktree_records))
    return project.users_refs() | {
        str(head.relative_to(project.git_dir)): os.fsdecode(content_of(head)).strip()
        for head in heads
    }


def _uncommitted(project: Store, checkout: Path, sandbox_root: Path) -> dict[str, object]:
    """Stamp the files that `git status` lists. An ignored folder is one entry."""
    ours = [str(part) for part in tracker_parts(project)]  # as prefixes, for `beads.db-wal`
    if not checkout.is_relative_to(sandbox_root):
        ours.append(f"{sandbox_root}/")
    # This fails in a bare repository, and for a worktree whose folder is absent.
    listing = project.git.attempt("-C", str(checkout), "status", "-z", *STATUS).output
    files: dict[str, object] = {}
    for entry in filter(None, listing.split("\0")):
        state, name = entry[:2], entry[3:]
        path = os.path.join(checkout, name)
        if not path.startswith(tuple(ours)):
            shown = name if checkout == project.root else path
            files[shown] = (state, None if name.endswith("/") else stamp(Path(path)))
    return files


def stamp(path: Path) -> tuple[int, int] | None:
    try:
        stat = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return stat.st_size, stat.st_ctime_ns


def _changes(before: _State, after: _State) -> Iterator[str]:
    if files := _differing(before.files, after.files):
        yield f"Files: {some_of(files, MOST_NAMED)}"
    if hooks := _differing(before.hooks, after.hooks):
        yield f"Hooks: {some_of(hooks, MOST_NAMED)}"
    if refs := _differing(before.refs, after.refs):
        moved = [f"{ref} (was {before.refs.get(ref, 'absent')})" for ref in refs]
        yield f"Refs: {some_of(moved, MOST_NAMED)}"
    for commit in _differing(before.stashes, after.stashes):
        if commit in after.stashes:
            yield f"A stash was added: {after.stashes[commit]}"
        else:
            command = shlex.join(["git", "stash", "store", "-m", before.stashes[commit], commit])
            yield f"A stash is gone. To get it back: {command}"


def _config_change(project: Repository, before: _State, after: _State, log: Path) -> Iterator[str]:
    """Report a change of git's config without its values: a remote's URL may hold a token."""
    if before.config != after.config:
        kept = log.with_suffix(".gitconfig")
        kept.touch(mode=0o600)
        kept.write_bytes(before.config)
        command = shlex.join(["cp", str(kept), str(project.git_dir / "config")])
        yield f"Git's config changed. To get it back: {command}"


def _differing(before: Mapping[str, object], after: Mapping[str, object]) -> list[str]:
    return sorted(name for name in {*before, *after} if before.get(name) != after.get(name))
