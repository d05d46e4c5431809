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
from storage.workspace import FOLDER

FILE, TITLE, SUMMARY = "vc-trial.txt", "Add a note", "This commit only tries the hooks."
RUN_ID = "r-00000000"
PAST_CHANGES, PAST_MESSAGES = 2, 5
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

    def try_files(self) -> None:
        """End the run if `pre-commit` accepts no change."""
        changes = chain([self._stage_a_new_file()], self._stage_past_changes())
        if rejection := _unanimous(self._runner.judge_files, changes):
            raise _fault(rejection, FILES_HINT)

    def rejection_of_own_work(self) -> Rejection | None:
        """Return why `pre-commit` rejects the latest commits, as it may for one kind of file."""
        return _unanimous(self._runner.judge_files, self._stage_past_changes())

    def try_messages(self, issue: Issue) -> None:
        """End the run if the hooks accept no message, either for this issue or of the history."""
        self._stage_a_new_file()
        if MESSAGE_HOOKS.keys().isdisjoint(self._runner.present):
            return
        offered = dict.fromkeys(map(str, self._messages(issue)))
        if rejection := _unanimous(self._runner.judge_message, offered):
            hint = SIGN_OFF_HINT if SIGN_OFF.search(str(rejection)) else MESSAGE_HINT
            raise _fault(rejection, hint)

    def _messages(self, issue: Issue) -> Iterator[Message]:
        settings = self._sandbox.project.settings
        trailers = message.trailers(issue, RUN_ID, gated=True, added=settings.commit_trailers)
        for title, kind in ((issue.title, message.kind_of(issue)), (TITLE, "fix"), (TITLE, "feat")):
            text = message.from_template(settings.commit_subject, issue, SUMMARY, title=title)
            ours = Message(*text, trailers, references.link_to(issue, closes=True))
            yield from rewordings(ours, kind)
        selection = (f"-{PAST_MESSAGES}", "--no-merges", self._tip, "--")
        for past in commits(self._git, *selection):
            body = references.without_footers(past.message.partition("\n")[2])
            yield Message(past.subject, body.strip(), trailers)

    def _stage_past_changes(self) -> Iterator[str]:
        """Stage what the last commit changed, then the last two, and yield the tree each time."""
        code = (self._tip, "--", ".", f":!{FOLDER}")
        for past in self._git.lines("rev-list", f"-{PAST_CHANGES}", "--no-merges", *code):
            before = self._git.resolve(f"{past}^") or trees.marker_commit(self._git, "Nothing")
            self._sandbox.worktree.reset(self._tip)
            self._runner.stage(self._tip, on=before)
            yield trees.tree_of(self._git, self._tip)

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
                return rejection
        else:
            return None
    return first


def _fault(rejection: Rejection, hint: str) -> EndRun:
    return EndRun(interrupted(Cause.ENVIRONMENT, f"{REJECTS_ALL} {hint}\n{rejection}"))
