"""What `vc accept` says, in the same words and keys whether or not it is a dry run."""

from collections.abc import Iterator
from dataclasses import asdict

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from executor.cli.formatting import diffstat, doubt_count
from executor.cli.report import commit_row
from executor.landing.acceptance import MOST_LISTED
from executor.landing.dropped import Dropped
from executor.landing.sure import Left
from executor.landing.target import Commit, Target
from executor.operations.commit_issues import IssuesCommit
from executor.reports.diff import diffstats
from storage.cli.display import cell, show, table
from storage.model import Json
from storage.terminal import counted, some_of

IGNORED = "Git ignores {file}, so there is nothing to commit. To share it: git add -f {file}"
LEFT_OUT = "Left unclosed in the file, until the work is accepted: {issues}."
CLOSED_EARLY = "Closed in git, though the work still waits: {issues}. Accept it before you push."
CHANGED_AGAIN = "A hook or an executor has changed the file again since. `git status` shows it."
NOT_PUSHED = "That commit is not pushed. To share it: git pull --rebase && git push"


class AcceptOutput:
    """Prints each part as it happens, or else gathers it in `data`, for JSON."""

    def __init__(self, target: Target, *, dry_run: bool, as_json: bool) -> None:
        self._target, self._dry_run, self._as_json = target, dry_run, as_json
        self.data: Json = {"base": target.base_name, "dry_run": dry_run}
        self.data |= {"accepted": [], "dropped": [], "left": []}

    def say(self, *parts: RenderableType) -> None:
        if not self._as_json:
            show(*parts)

    def show_landings(self, landings: list[Commit]) -> None:
        if landings and not self._as_json:
            stats = diffstats(self._target.git, [it.id for it in landings])
            rows = [(it.id[:8], diffstat(stats[it.id]), it.subject) for it in landings]
            show(table(("Commit", "Change", "Subject"), rows))

    def accepted(self, landings: list[Commit], left: list[Left], *, were_named: bool) -> None:
        self.data["would_accept" if self._dry_run else "accepted"] = [
            {"commit": it.id, "run": it.run_id, "issue": it.issue_id, "subject": it.subject}
            for it in landings
        ]
        self.data["would_leave" if self._dry_run else "left"] = [it.as_json() for it in left]
        if left:
            self.say(*self._words_for_left(left, are_all=not landings))
        elif not landings and were_named:
            self.say(f"{self._target.base_name} has that work already.")
        elif not landings:
            other = " else" if self.data["dropped"] or self.data.get("would_drop") else ""
            self.say(f"Nothing{other} is waiting on {self._target.name}.")

    def dropped(self, dropped: list[Dropped]) -> None:
        key, verb = ("would_drop", "Would drop") if self._dry_run else ("dropped", "Dropped")
        self.data.setdefault(key, []).extend(it.as_json() for it in dropped)
        if dropped:
            self.say(f"{verb} {counted(len(dropped), 'landing')}:", *(f"  {it}" for it in dropped))

    def issues(self, result: IssuesCommit) -> None:
        self.data["would_sync" if self._dry_run else "sync"] = asdict(result)
        self.say(*self._words_for(result))

    def _words_for_left(self, left: list[Left], *, are_all: bool) -> Iterator[RenderableType]:
        if are_all:
            yield "No landing is sure, so there is nothing to accept."
        verb = "Would leave" if self._dry_run else "Left"
        yield f"{verb} {counted(len(left), 'landing')} on {self._target.name}:"
        for it in left:
            yield Text("  ") + commit_row(it.as_json(), *doubt_count(it.doubts))
            yield Padding(cell(it.why, "yellow"), (0, 0, 0, 4))
        yield "`vc diff` shows them, and `vc accept` takes them all."

    def _words_for(self, result: IssuesCommit) -> Iterator[str]:
        if result.ignored:
            yield IGNORED.format(file=result.file)
        elif result.commit:
            yield f"Committed {result.file} as {result.commit[:8]}: {result.subject}"
        elif result.subject:
            yield f"Would commit {result.file}: {result.subject}"
        else:
            yield f"{result.file} has no change to commit."
        if result.commit and self._target.is_remote:
            yield NOT_PUSHED
        if result.left_out:
            yield LEFT_OUT.format(issues=some_of(result.left_out, MOST_LISTED))
        if result.closed_early:
            yield CLOSED_EARLY.format(issues=some_of(result.closed_early, MOST_LISTED))
        if result.changed_again:
            yield CHANGED_AGAIN
