"""Commit the issue file, and pull and push it, for `bd sync` and `vc accept --sync`."""

import os
from collections import Counter

from storage import memories
from storage.errors import GitError
from storage.files import content_of
from storage.git import Git
from storage.ledger import runs
from storage.ledger.landings.survey import TargetRefs, expected_on, survey
from storage.ledger.target_remotes import get_remote
from storage.refs import DEFAULT_TARGET, FORK_POINTS
from storage.session import Session
from storage.workspace import common_git_dir, enclosing_checkout, git_dir
from storage.workspace.checkouts import is_bare

COMMITS = 2  # the second is for what a hook made of the file during the first


class Sync:
    """Runs `bd sync` in the checkout that holds the tracker, wherever it is called from."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.path = os.path.realpath(session.workspace.issue_file)
        if not (checkout := enclosing_checkout(os.path.dirname(self.path))):
            raise GitError(
                f"{self.path} is not in a git repository. Make one with `git init`, or move the "
                "tracker into a checkout."
            )
        if is_bare(git_dir(checkout)):
            raise GitError(
                f"{self.path} is in no worktree of this bare repository, so git cannot commit it. "
                "Move its folder into one."
            )
        self._require_no_merge()
        self.git = Git(checkout)
        self.name = os.path.relpath(self.path, checkout)
        self.file = f":(literal){self.name}"

    def has_changes(self) -> bool:
        """Whether the file differs from `HEAD`. By content, since `git status` may skip it."""
        return _differs_from_head(self.git, self.name)

    def has_unwritten_changes(self) -> bool:
        """Whether the database holds changes that the file does not have yet."""
        with self.session.writing(export=False) as db:
            return self.session.current_content(db) != content_of(self.path)

    def is_ignored(self) -> bool:
        """Whether git ignores the file, which it never does with one that it tracks."""
        return self.git.attempt("check-ignore", "--quiet", "--", f"./{self.name}").status == 0

    def catch_up(self) -> None:
        """Bring the tracker and its file up to date with each other, and with `HEAD`."""
        self._require_no_merge()
        self.session.reread()  # `git reset` moves `HEAD` and leaves the file alone
        memories.restore(self.session)

    def commit(self, message: str) -> str | None:
        """Commit the file if it changed, and return the commit. Other staged work stays staged."""
        self.catch_up()
        if self.is_ignored():
            return None
        commit = None
        for _ in range(COMMITS):
            if not self._is_ahead():
                return commit
            commit = self.commit_file(message)
        if self._is_ahead():
            raise GitError(
                f"{self.path} still differs from what is committed. Something keeps changing it, "
                "perhaps a git hook; see `git diff HEAD`, then run `bd sync` again."
            )
        return commit

    def commit_file(self, message: str) -> str:
        """Commit the file as it is, with the user's hooks. A refusal leaves the index as it was."""
        self.require_git_sees_changes()
        if is_new := not self.git("ls-files", "--", self.file):
            self.git("add", "--intent-to-add", "--", self.file)
        try:
            self.git("commit", "--quiet", "--only", f"--message={message}", "--", self.file)
        except GitError:
            if is_new:
                self.git("rm", "--quiet", "--cached", "--", self.file)
            raise
        self.git("reset", "--quiet", "--", self.file)  # what a hook staged is only in the commit
        return self.git("rev-parse", "HEAD")

    def require_no_other_copy(self, start: str = ".") -> None:
        """Refuse if a linked worktree's copy of the file, which is never read, has changes."""
        here = enclosing_checkout(start)
        if not here or common_git_dir(here) != common_git_dir(self.git.folder):
            return
        copy = os.path.join(here, self.name)
        is_copy = os.path.exists(copy) and os.path.realpath(copy) != self.path
        if is_copy and _differs_from_head(Git(here), self.name):
            raise GitError(
                f"{copy} has uncommitted changes, but the tracker is {self.path}. Take them in "
                f"with `bd import {os.path.relpath(copy)}`, discard that copy's changes with git, "
                "and try again."
            )

    def _is_ahead(self) -> bool:
        self.session.flush()
        return self.has_changes()

    def _require_no_merge(self) -> None:
        if self.session.workspace.git_is_midway():
            raise GitError("A merge or a rebase is under way. Finish it, then try again.")

    def require_git_sees_changes(self) -> None:
        tag = self.git("ls-files", "-v", "--", self.file)[:1]
        if tag.islower() or tag == "S":
            flag = "assume-unchanged" if tag.islower() else "skip-worktree"
            raise GitError(
                f"{self.name} has changes, but is marked {flag}, so git will not commit them. "
                f"Run `git update-index --no-{flag} {self.name}` in {self.git.folder}."
            )

    def pull(self) -> None:
        """Pull with a merge, unless the user has told git how to pull."""
        chosen = self.git.setting("pull.rebase") or self.git.setting("pull.ff")
        self.git("pull", "--no-edit", *(() if chosen else ["--no-rebase"]))

    def push(self) -> None:
        self.git("push")

    def waiting_landings(self) -> dict[str, int]:
        """Count, for each of the executor's targets, the landings that the checkout lacks."""
        fork_points = self.git.lines("for-each-ref", "--format=%(refname)", FORK_POINTS)
        local = {DEFAULT_TARGET, *(ref.removeprefix(FORK_POINTS) for ref in fork_points)}
        waiting = {target: self._waiting_on(target) for target in local}
        waiting |= self._waiting_on_remotes()
        return {target: number for target, number in sorted(waiting.items()) if number}

    def _waiting_on_remotes(self) -> dict[str, int]:
        """Count from the ledger, since git knows only what was last fetched."""
        with self.session.reading() as db:
            landings = Counter(run.target for run in runs.unaccepted(db))
            return {target: landings[target] for target in landings if get_remote(db, target)}

    def _waiting_on(self, target: str) -> int:
        with self.session.reading() as db:
            clone = self.session.workspace.clone if db.is_shared else None
            expected = expected_on(db, target, clone=clone)
        refs = TargetRefs.local(target)
        if not self.git.resolve(refs.fork_point):  # as in a clone that only fetched the branch
            fork = self.git.attempt("merge-base", "HEAD", refs.tip).output
            refs = refs._replace(fork_point=fork or refs.fork_point)
        return len(survey(self.git, refs, "HEAD", expected).waiting)


def _differs_from_head(git: Git, name: str) -> bool:
    committed = git.attempt("rev-parse", "-q", "--verify", f"HEAD:{name}").output
    if not os.path.exists(os.path.join(git.folder, name)):
        return bool(committed)
    # Git leaves the line ends alone in a file that was committed with CRLF.
    ways = ((), ("--no-filters",))
    return all(git("hash-object", *way, "--", name) != committed for way in ways)
