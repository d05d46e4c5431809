"""What the stand-in holds of one repository, and how a push changes it."""

import os
import re
import subprocess
from dataclasses import dataclass, field

from tests.support.forge.github import shapes
from tests.support.forge.github.routing import Refusal, found

CLOSING = re.compile(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)")
GIT_ENV = {"PATH": os.defpath, "GIT_CONFIG_NOSYSTEM": "1"}


@dataclass(eq=False)
class Issue:
    """An issue, or a pull request if it has `pull`."""

    json: dict
    events: list = field(default_factory=list)
    edits: list = field(default_factory=list)  # of the body: (user, time)
    blocked_by: list = field(default_factory=list)
    sub_issues: list = field(default_factory=list)
    deleted: bool = False
    pull: dict | None = None
    source: "Repository | None" = None  # where the pull request's branch is
    reviews: list = field(default_factory=list)
    review_comments: list = field(default_factory=list)

    @property
    def is_open(self):
        return self.json["state"] == "open"

    def change(self, **fields):
        self.json |= fields | {"updated_at": shapes.now()}

    def note(self, event, user, **fields):
        self.events.append(shapes.event(event=event, actor=user, **fields))
        self.change()

    def set_state(self, state, user):
        if state != self.json["state"]:
            self.note("reopened" if state == "open" else "closed", user)
            self.change(state=state, closed_at=None if state == "open" else shapes.now())


class Repository:
    def __init__(self, server, owner, name, parent=None):
        self.server = server
        self.owner = owner
        self.name = f"{owner}/{name}"
        self.path = server.folder / f"{self.name}.git"
        self.writers = {owner}
        self.labels, self.issues, self.comments = {}, {}, {}
        self.statuses, self.check_runs, self.jobs = [], {}, {}
        self.json = shapes.repository(
            name=name,
            full_name=self.name,
            owner=server.users[owner],
            fork=bool(parent),
            url=f"{server.proxy.url}/api/v3/repos/{self.name}",
            html_url=f"{server.proxy.url}/{self.name}",
        )
        self.path.mkdir(parents=True)
        self.git("init", "--bare", "--template=", "--initial-branch=main")
        if parent:
            self.git("fetch", parent.path, "refs/heads/*:refs/heads/*")
        self.base = self.commit("main")
        server.repositories[self.name] = self

    def can_write(self, person):
        return person in self.writers

    def issue(self, number):
        if (issue := found(self.issues, number)).deleted:
            raise Refusal(410, "This issue was deleted")
        return issue

    def add_issue(self, kind, **fields):
        number = len(self.issues) + 1
        page, api = f"{self.json['html_url']}/{kind}/{number}", self.json["url"]
        addresses = {"html_url": page, "repository_url": api, "url": f"{api}/issues/{number}"}
        self.issues[number] = Issue(shapes.issue(number=number, **addresses, **fields))
        return self.issues[number]

    def git(self, *arguments):
        """Return git's output, or None if it fails."""
        identity = ("-c", "user.name=GitHub", "-c", "user.email=noreply@example.com")
        command = ["git", "--git-dir", self.path, *identity, *arguments]
        done = subprocess.run(command, env=GIT_ENV, capture_output=True, text=True)
        return done.stdout.strip() if done.returncode == 0 else None

    def commit(self, name):
        return self.git("rev-parse", "--verify", f"{name}^{{commit}}")

    def contains(self, branch, commit):
        return self.git("merge-base", "--is-ancestor", commit, branch) is not None

    def fetch_head(self, issue):
        branch, ref = issue.pull["head"]["ref"], f"refs/pull/{issue.json['number']}/head"
        self.git("fetch", issue.source.path, f"+refs/heads/{branch}:{ref}")

    def follow_push(self, user):
        """Move or close the pull requests, and close the issues that main's new commits name."""
        for issue in [it for it in self.issues.values() if it.pull and it.is_open]:
            head = issue.pull["head"]
            if not (commit := issue.source.commit(head["ref"])):
                issue.set_state("closed", user)
            elif commit != head["sha"]:
                head["sha"] = commit
                self.fetch_head(issue)
                issue.change()
            elif self.contains(issue.pull["base"]["ref"], commit):
                self.mark_merged(issue, commit, user)
        before, self.base = self.base, self.commit("main")
        if before and before != self.base:
            self._close_named(self.git("log", "--format=%B", f"{before}..{self.base}"), user)

    def mark_merged(self, issue, commit, user):
        issue.pull |= {"merged_at": shapes.now(), "merge_commit_sha": commit}
        issue.set_state("closed", user)
        if issue.pull["base"]["ref"] == "main":
            self._close_named(issue.json["body"], user)

    def _close_named(self, text, user):
        for number in map(int, CLOSING.findall(text or "")):
            if number in self.issues:
                self.issues[number].set_state("closed", user)
