"""Read the versions of the issue file that git holds. Without git, there are none."""

import os
import shutil
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from storage.git import Git
from storage.inputs import ISSUE_FILE
from storage.jsonl.reading import lines_by_id
from storage.workspace import Workspace, enclosing_checkout

COMMITTED, STAGED = "HEAD", ""
CONFLICTING = (":1", ":2", ":3")  # base, ours and theirs
SEARCHED_COMMITS = 1000
# Each parent of each commit gets a header, which no line of a patch can be taken for.
PATCHES = ("-p", "-U0", "--text", "--no-show-signature", "--format=%x00%H %P%x00%s")


class Change(NamedTuple):
    """What one commit did to one issue's line."""

    before: tuple[str, ...]  # one for each parent that had the issue
    after: str
    is_revert: bool


class History:
    def __init__(self, workspace: Workspace | None) -> None:
        self._git, self._name = None, ""
        if workspace:
            folder, self._name = os.path.split(os.path.realpath(workspace.issue_file))
            if os.path.isdir(folder) and enclosing_checkout(folder) and shutil.which("git"):
                self._git = Git(folder)
        self._pathspec = f":(literal){self._name}"

    def commits(self, *revisions: str) -> list[str | None]:
        """Return each revision's commit id, or None for one that is unborn or was pruned."""
        return self._objects([f"{it}^{{commit}}" for it in revisions], "objectname")

    def content(self, revision: str) -> bytes:
        """Return the file at a revision, less its last newline; empty if there is none."""
        name = f"{revision}:./{self._name}"
        if not (size := self._objects([name], "objectsize")[0]):
            return b""
        ISSUE_FILE.check(int(size), name)
        return os.fsencode(self._run("cat-file", "blob", name))

    def holder_of(self, content: bytes) -> str | None:
        """Return any branch's commit with exactly this file, or `STAGED` if the index has it."""
        blob = self._run("hash-object", "--stdin", "--path", self._name, stdin=os.fsdecode(content))
        # By the trees alone: a partial clone would fetch each version that it was asked about.
        commits = self._touching(f"--max-count={SEARCHED_COMMITS}", "--all")
        commit = None
        for entry in map(str.split, self._diffs(commits, "--raw").splitlines()):
            if len(entry) == 1:
                [commit] = entry
            elif entry[3] == blob:
                return commit
        return STAGED if self._objects([f":./{self._name}"], "objectname") == [blob] else None

    def has_ever_held(self, line: str) -> bool:
        """Whether a commit of any branch has had the line. A stash does not count."""
        branches = ("--exclude=refs/stash", "--all")
        return bool(self._run("log", "-1", "--format=%H", f"-S{line}", *branches, "--", self._name))

    def descends(self, commit: str, *, from_: str) -> bool:
        return bool(self._git and self._git.is_ancestor(from_, commit))

    def changes(
        self, tip: str, ids: Container[str], *, since: Sequence[str], limit: int = -1
    ) -> dict[str, list[Change]]:
        """Return each issue's changes, newest first, in commits that none of `since` contains."""
        commits = self._touching("--topo-order", f"--max-count={limit}", tip, "--not", *since)
        found: dict[str, list[Change]] = defaultdict(list)
        for issue_id, change in _changes_in(os.fsencode(self._diffs(commits, *PATCHES)), ids):
            found[issue_id].append(change)
        return found

    def _diffs(self, commits: list[str], *layout: str) -> str:
        command = ("diff-tree", "--stdin", "--root", "-r", "-m", *layout, "--", self._pathspec)
        return self._run(*command, stdin="\n".join([*commits, ""])) if commits else ""

    def _touching(self, *selection: str) -> list[str]:
        return self._run("rev-list", *selection, "--", self._pathspec).split()

    def _objects(self, names: list[str], field: str) -> list[str | None]:
        command = ("cat-file", f"--batch-check=%({field})")
        answers = self._git and self._git.attempt(*command, stdin="\n".join([*names, ""])).output
        if not answers:  # git refuses the repository, such as one that another user owns
            self._git = None
            return [None] * len(names)
        return [None if it.endswith(" missing") else it for it in answers.split("\n")]

    def _run(self, *arguments: str, stdin: str = "") -> str:
        return self._git(*arguments, stdin=stdin) if self._git else ""


def version_in_git(workspace: Workspace, revision: str) -> bytes:
    return History(workspace).content(revision)


def _changes_in(patches: bytes, ids: Container[str]) -> Iterator[tuple[str, Change]]:
    """Parse patches into changes. A merge that kept one parent's line has changed nothing."""
    sections = (it.partition(b"\n") for it in (b"\n" + patches).split(b"\n\0")[1:])
    for header, group in groupby(sections, key=lambda section: section[0]):
        commits, _, subject = header.partition(b"\0")
        diffs = [_removed_and_added(patch, ids) for _, _, patch in group]
        if len(diffs) < len(commits.split()) - 1:
            continue
        for issue_id, line in diffs[0][1].items():
            before = tuple(dict.fromkeys(old[issue_id] for old, _ in diffs if issue_id in old))
            if line not in before and all(issue_id in added for _, added in diffs):
                yield issue_id, Change(before, line, subject.startswith((b"Revert", b"Reapply")))


def _removed_and_added(patch: bytes, ids: Container[str]) -> list[dict[str, str]]:
    lines = patch.split(b"\n")
    return [lines_by_id((it[1:] for it in lines if it[:1] == sign), ids) for sign in (b"-", b"+")]
