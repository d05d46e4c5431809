"""Find a hook that would reject any change at all, by offering it harmless commits.

Such a fault stops all work, so a hook has it only if it rejects every one of them, including what
the project's own people committed last.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from executor import trees
from executor.landing import message, references
from executor.landing.commits import commits
from executor.landing.message import Message
from executor.landing.rewording import rewordings
from executor.outcome import Cause, EndRun, interrupted
from executor.sandbox.hook_runner import MESSAGE_HOOKS, HookRunner, Rejection
from executor.sandbox.hooks import OR_SKIP, Hooks
from executor.sandbox.sandbox import Sandbox
from storage.model import Issue
from storage.tracker import readiness
from storage.workspace import FOLDER

FILE, TITLE, SUMMARY = "vc-trial.txt", "Add a note", "This commit only tries the hooks."
RUN_ID = "r-00000000"
PAST_CHANGES, PAST_MESSAGES, OTHER_ISSUES = 2, 20, 20
REJECTS_ALL = "A commit hook rejects even a harmless trial commit, so no work could land."
FILES_HINT = (
    "It runs in a sandbox, with a detached HEAD, no terminal and CI=1. Fix the hook or what it "
    f"finds, have `setup` under [sandbox] install what it needs, {OR_SKIP}."
)
MESSAGE_HINT = (
    "It runs in a sandbox, with a detached HEAD, no terminal and CI=1. Fix the hook, give it what "
    f"it asks for with `commit_subject` or `commit_trailers`, {OR_SKIP}."
)
SIGN_OFF = re.compile(r"(?i)sign(ed)?[- ]?off|\bDCO\b")
SIGN_OFF_HINT = 'To sign off, put `commit_trailers = ["Signed-off-by: NAME <EMAIL>"]` in vc.toml.'


class HookTrial:
    """Trial commits on `tip`, which the sandbox is set up for. The caller resets it afterwards."""

    def __init__(self, sandbox: Sandbox, hooks: Hooks, tip: str) -> None:
        self._sandbox, self._tip, self._git = sandbox, tip, sandbox.project.git
        self._runner = HookRunner(sandbox, hooks)

    @property
    def warning(self) -> str | None:
        return self._runner.warning

    def try_files(self) -> None:
        """End the run if `pre-commit` accepts no change."""
        changes = chain([self._stage_a_new_file()], self._stage_past_changes(), self._stage_all())
        if rejection := _unanimous(self._runner.judge_files, changes):
            raise _fault(rejection, FILES_HINT)

    def rejection_of_own_work(self) -> Rejection | None:
        """Return why `pre-commit` rejects the latest commits, as it may for one kind of file."""
        return _unanimous(self._runner.judge_files, self._stage_past_changes())

    def try_messages(self, issue: Issue) -> None:
        """End the run if the hooks accept no message, of a ready issue or of the history."""
        self._stage_a_new_file()
        if MESSAGE_HOOKS.keys().isdisjoint(self._runner.present):
            return
        ours = dict.fromkeys(map(str, self._messages(issue)))
        offered = chain(ours, map(str, self._stage_past_messages(issue)))
        if rejection := _unanimous(self._runner.judge_message, offered):
            hint = SIGN_OFF_HINT if SIGN_OFF.search(str(rejection)) else MESSAGE_HINT
            raise _fault(rejection, hint)

    def _messages(self, issue: Issue) -> Iterator[Message]:
        """Yield our own messages. A hook may want a ticket, which only some issues name."""
        for title, kind in ((issue.title, message.kind_of(issue)), (TITLE, "fix"), (TITLE, "feat")):
            yield from rewordings(self._message(issue, title), kind)
        with self._sandbox.project.reading() as db:
            others = readiness.ready(db, limit=OTHER_ISSUES)
        yield from (self._message(other, other.title) for other in others)

    def _message(self, issue: Issue, title: str) -> Message:
        settings = self._sandbox.project.settings
        text = message.from_template(settings.commit_subject, issue, SUMMARY, title=title)
        trailers = message.trailers(issue, RUN_ID, gated=True, added=settings.commit_trailers)
        return Message(*text, trailers, references.link_to(issue, closes=True))

    def _stage_past_messages(self, issue: Issue) -> Iterator[Message]:
        """Yield the latest messages, each with its files staged, which a hook may compare."""
        trailers = self._message(issue, TITLE).trailers
        for past in commits(self._git, f"-{PAST_MESSAGES}", "--no-merges", self._tip, "--"):
            self._stage_since(f"{past.id}^")
            body = references.without_footers(past.message.partition("\n")[2])
            yield Message(past.subject, body.strip(), trailers)

    def _stage_past_changes(self) -> Iterator[str]:
        """Stage what the last commit changed, then the last two, and yield the tree each time."""
        code = (self._tip, "--", ".", f":!{FOLDER}")
        for past in self._git.lines("rev-list", f"-{PAST_CHANGES}", "--no-merges", *code):
            yield self._stage_since(f"{past}^")

    def _stage_all(self) -> Iterator[str]:
        """Stage every file, for a hook that wants one of them changed, such as a changelog."""
        yield self._stage_since(None)

    def _stage_since(self, start: str | None) -> str:
        """Stage the changes from `start` to the tip, or all files if there is no such commit."""
        before = (start and self._git.resolve(start)) or trees.marker_commit(self._git, "Nothing")
        self._sandbox.worktree.reset(self._tip)
        self._runner.stage(self._tip, on=before)
        return trees.tree_of(self._git, self._tip)

    def _stage_a_new_file(self) -> str:
        worktree = self._sandbox.worktree
        worktree.reset(self._tip)
        (worktree.path / FILE).unlink(missing_ok=True)
        (worktree.path / FILE).write_text(f"{SUMMARY}\n")
        tree = worktree.stage().tree
        self._runner.stage(tree, on=self._tip)
        return tree


def _unanimous(judge: Callable[[str], str], offers: Iterable[str]) -> Rejection | None:
    """Return the first rejection, unless an offer is accepted. A hook that hangs gets only one."""
    first = None
    for offer in offers:
        try:
            judge(offer)
        except Rejection as rejection:
            first = first or rejection
            if rejection.timed_out:
                break
        else:
            return None
    return first


def _fault(rejection: Rejection, hint: str) -> EndRun:
    return EndRun(interrupted(Cause.ENVIRONMENT, f"{REJECTS_ALL} {hint}\n{rejection}"))
