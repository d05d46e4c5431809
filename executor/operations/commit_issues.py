"""Commit the issue file beside the accepted code, for `vc accept --sync`.

An issue whose landing still waits, or that a run has claimed, is committed as it was before. So
whoever pulls never finds it closed without its code.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

from executor.errors import ExecutorError
from executor.landing.accept_checks import carry_verdicts
from executor.landing.acceptance import survey_local
from executor.landing.dropped import Dropped
from executor.landing.follow_base import follow_base
from executor.landing.issues_message import issues_message
from executor.landing.target import HEADS, Target
from executor.project import Project
from storage.database import Connection
from storage.errors import GitError
from storage.jsonl.in_git import COMMITTED, version_in_git
from storage.jsonl.withholding import closed_in, newly_closed, withhold
from storage.ledger import runs
from storage.model import Issue
from storage.sync import Sync
from storage.workspace import common_git_dir

ELSEWHERE = """\
The issue file is in {folder}, which is not on {base}, so --sync would commit it apart from the \
code. Nothing was {done}. Run `git switch {base}` there, or accept without --sync."""
REFUSED = """\
The issue file was not committed. Fix what git says, and repeat the command; -m gives the \
commit another message.
{error}"""


@dataclass
class IssuesCommit:
    """The commit of the issue file, made or foreseen. With no subject, there is none."""

    file: str
    ignored: bool = False
    commit: str | None = None
    subject: str | None = None
    closed: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # their landings wait, or their runs go on
    closed_early: list[str] = field(default_factory=list)  # an earlier commit has them as closed
    changed_again: bool = False


class IssueCommitter:
    """Refuses when it is made, so that nothing is accepted if the commit is sure to fail."""

    def __init__(self, project: Project, target: Target, message: str | None = None) -> None:
        self._project, self._target, self._message = project, target, message
        self._sync = Sync(project.session)
        self._is_ignored = self._sync.is_ignored()
        if not self._is_ignored:
            self._sync.require_no_other_copy()
            self._require_the_base(or_nothing_is="accepted")
            if self._sync.has_changes():
                self._sync.require_git_sees_changes()

    def preview(self, leaving: Collection[str], dropped: list[Dropped]) -> IssuesCommit:
        """Foresee the commit, once the `leaving` runs no longer wait."""
        if self._is_ignored:
            return IssuesCommit(self._sync.name, ignored=True)
        session, committed = self._project.session, self._committed()
        settled = {*leaving, *self._in_a_base()}
        with session.reading() as db:
            unfinished = self._unfinished(db, settled)
            content, lines = withhold(session.current_content(db), committed, unfinished)
        reopened = {it.issue_id for it in dropped if it.reason != "undone"}
        closed = [it for it in newly_closed(content, committed) if it.id not in reopened]
        result = self._described(closed, lines, closed_in(content, unfinished))
        if reopened or content.split() != committed.split():
            result.subject = self._message_for(closed).partition("\n")[0]
        return result

    def commit(self) -> IssuesCommit:
        """Commit the file if it changed, and move the target onto that commit. Safe to repeat."""
        if self._is_ignored:
            return IssuesCommit(self._sync.name, ignored=True)
        self._require_the_base(or_nothing_is="committed")  # gates may have run for long
        self._sync.catch_up()
        session, committed, settled = (
            self._project.session,
            self._committed(),
            self._in_a_base(),
        )
        with session.writing(export=False) as db:
            unfinished = self._unfinished(db, settled)
            content, lines = withhold(session.current_content(db), committed, unfinished)
            session.write_behind(db, content, lines.values())
        if not self._sync.has_changes():
            return self._described([], lines, closed_in(committed, unfinished))
        try:
            commit = self._sync.commit_file(self._message_for(newly_closed(content, committed)))
        except GitError as error:
            raise ExecutorError(REFUSED.format(error=error)) from error
        content = self._committed()  # a hook or an executor may have written the file meanwhile
        early = closed_in(content, unfinished)
        result = self._described(newly_closed(content, committed), lines, early)
        result.commit, result.changed_again = commit, self._sync.has_changes()
        result.subject = self._sync.git("log", "-1", "--no-show-signature", "--format=%s", commit)
        self._follow(commit)
        return result

    def _follow(self, commit: str) -> None:
        """Move the target onto the commit. No code has changed, so no gate need run again."""
        if rebuild := follow_base(self._project, self._target):
            moved = {landing.id: replay for landing, replay in rebuild.moved.items()}
            base = {f"{commit}^": commit} if rebuild.base == commit else {}
            carry_verdicts(self._project, base | moved, despite=self._sync.name)

    def _described(
        self, closed: list[Issue], withheld: Collection[str], early: list[str]
    ) -> IssuesCommit:
        ids, left_out = [issue.id for issue in closed], sorted({*withheld} - {*early})
        return IssuesCommit(self._sync.name, closed=ids, left_out=left_out, closed_early=early)

    def _require_the_base(self, or_nothing_is: str) -> None:
        git, base = self._sync.git, self._target.base_branch
        is_ours = self._project.git_dir.samefile(common_git_dir(git.folder))
        if is_ours and git.attempt("symbolic-ref", "HEAD").output != HEADS + base:
            raise ExecutorError(ELSEWHERE.format(folder=git.folder, base=base, done=or_nothing_is))

    def _committed(self) -> bytes:
        return version_in_git(self._project.session.workspace, COMMITTED)

    def _in_a_base(self) -> set[str]:
        """Return the runs whose landings a base has, though the ledger does not know it yet."""
        with self._project.reading() as db:
            targets = {run.target for run in runs.unaccepted(db)}
        return {run for name in targets for run in survey_local(self._project, name).accepted_runs}

    def _unfinished(self, db: Connection, settled: Collection[str]) -> set[str]:
        """Return the issues whose code is on no base yet."""
        waiting = (run for run in runs.unaccepted(db) if run.id not in settled)
        return {run.issue_id for run in (*waiting, *runs.running(db))}

    def _message_for(self, closed: list[Issue]) -> str:
        text = self._message or issues_message(self._sync.git, self._sync.name, closed)
        if not (added := [f"--trailer={it}" for it in self._project.settings.commit_trailers]):
            return text
        options = ("--no-divider", "--if-exists=addIfDifferent", *added)
        return self._sync.git("interpret-trailers", *options, stdin=f"{text}\n")
