"""What a user does beside a running executor, and what they may then count on."""

import json
import shutil
from collections import Counter
from contextlib import contextmanager
from itertools import count

from storage import times
from tests.support.forked import Child, call_bd
from tests.support.repo import Repo

ISSUE_FILE = ".beads/issues.jsonl"
MOVES = (
    "commit",
    "amend",
    "stash",
    "pull",
    "switch",
    "gc",
    "comment",
    "rewrite",
    "close",
    "revise",
)
TRIES = 5  # git refuses to replace the issue file if the executor has just written it


def bd(repo, *arguments):
    done = Child(repo, call_bd, *arguments).result()
    assert done.status == 0, f"bd {arguments[0]} failed: {done.err}"
    return done.answer


class User:
    def __init__(self, repo, chance):
        self._repo, self._chance = repo, chance
        self._words = (f"words-{number}" for number in count())
        self.comments = []  # each with its issue's id
        self.descriptions = {}
        self.closed = {}  # with the reason, and a moment by which it was closed
        self.followed_up = Counter()  # landings that stayed, though more was asked for
        self.left_with = {}  # for each landing that left the target, the issue that was revised

    def issues(self):
        return bd(self._repo, "list", "--all", "--limit", "0")

    def commit(self, *flags):
        name = next(self._words)
        self._repo.write({name: "Mine\n"})
        self._repo.git("add", name)
        self._repo.git("commit", "-qm", name, *flags, "--only", name, ISSUE_FILE)

    def amend(self):
        self.commit("--amend")

    def stash(self):
        with self._stashed():
            self.issues()

    def pull(self):
        """Pull a colleague's comment, after this side has changed too."""
        colleague = Repo(self._repo.scratch / "colleague", self._repo.commands)
        self.commit()
        colleague.git("clone", "-q", self._repo.path, ".")
        comment = self._comment_in(colleague, bd(colleague, "list", "--all"))
        colleague.git("commit", "-qam", "Comment", "--allow-empty")
        self.commit()
        with self._stashed():
            how = self._chance.choice(["--rebase", "--no-rebase"])
            self._retry_after_commit("pull", "-q", "--no-edit", how, colleague.path, "main")
        self.comments += comment
        shutil.rmtree(colleague.path)

    def switch(self):
        """Switch to a branch with an older tracker, and back after an edit there."""
        with self._stashed():
            self._retry_after_commit("switch", "-q", "old")
            self.comment()
            self._commit_the_tracker()
            self._retry_after_commit("switch", "-q", "main")

    def gc(self):
        """Run `git gc`, which gives up if a ref or a worktree disappears meanwhile."""
        self._repo.git("gc", "-q", "--prune=now", status=None)

    def comment(self):
        self.comments += self._comment_in(self._repo, self.issues())

    def rewrite(self):
        issue_id, words = self._chance.choice(self.issues())["id"], next(self._words)
        bd(self._repo, "update", issue_id, "--description", words)
        self.descriptions[issue_id] = words

    def count_late_rewrites(self):
        """A rewrite between a landing and the end of its run leaves the issue open for more."""
        for issue_id in self.descriptions:
            runs = self._repo.runs(issue_id)
            self.followed_up[issue_id] += sum(run["outcome"] == "partial" for run in runs)

    def close(self):
        if unfinished := [it["id"] for it in self.issues() if it["status"] != "closed"]:
            issue_id, words = self._chance.choice(unfinished), next(self._words)
            [issue] = bd(self._repo, "close", issue_id, "--force", "--reason", words)
            if issue["close_reason"] == words:  # else the executor was quicker
                self.closed[issue_id] = words, times.now()

    def revise(self):
        """Send a landing back. That is refused while a run is at work on what builds on it."""
        landed = [
            it["id"] for it in self.issues() if it.get("close_reason", "").startswith("Landed")
        ]
        for issue_id in self._chance.sample(landed, bool(landed)):
            words = next(self._words)
            done = self._repo.run("vc", "revise", issue_id, "-m", words, "--json", status=None)
            if "is being worked on" not in done.stderr:
                assert done.returncode == 0, f"vc revise failed: {done.stderr}"
                result = json.loads(done.stdout)
                self.comments.append((issue_id, words))
                self.followed_up[issue_id] += result["follow_up"]
                self.left_with |= {it["issue"]: issue_id for it in result["dependents"]}

    def _comment_in(self, repo, issues):
        chosen = [(it["id"], next(self._words)) for it in self._chance.sample(issues, bool(issues))]
        for issue_id, words in chosen:
            bd(repo, "comments", "add", issue_id, words)
        return chosen

    @contextmanager
    def _stashed(self):
        self._repo.git("stash", "-q")
        yield
        self._retry_after_commit("stash", "pop", "-q")
        self._repo.git("add", "staged")

    def _retry_after_commit(self, *arguments):
        """Do as git's refusal says: commit the changed issue file, and try again."""
        for _ in range(TRIES):
            done = self._repo.run("git", *arguments, status=None)
            if done.returncode == 0:
                return
            assert not self._repo.git("ls-files", "--unmerged"), f"git {arguments[0]} conflicts"
            self._commit_the_tracker()
        raise AssertionError(f"git {arguments[0]} keeps failing: {done.stderr}")

    def _commit_the_tracker(self):
        self._repo.git("commit", "-qm", "Update the tracker", "--allow-empty", "--only", ISSUE_FILE)
