"""One repository on a forge, and what people do there. Each host's bed fills in what differs.

People reach the forge directly, so the proxy neither records nor disturbs what they do. What they
read is the host's own JSON, in which both hosts name the common fields alike.
"""

import json
import os
import subprocess
import time
from itertools import chain, count, takewhile

from tests.support.forge.proxy import Request
from tests.support.repo import wait_until

OWNER, WRITER, STRANGER = PEOPLE = ("olive", "walter", "sam")
LABEL = "vc"


class Bed:
    """A public repository of OWNER's, with the label and no commit, to which WRITER may write."""

    kind = api_root = None

    def __init__(self, server, name, scratch):
        self.server = server
        self.proxy = server.proxy
        self.url = server.proxy.url
        self.tokens = server.tokens
        self.token = server.tokens[OWNER]
        self.repo = f"{OWNER}/{name}"
        self.remote = f"{self.url}/{self.repo}.git"
        self._clone = scratch / f"people-{name}"
        self._labels = {}
        self.proxy.requests.clear()
        self.api("POST", "/user/repos", name=name)
        self.api("PUT", f"collaborators/{WRITER}", permission=self.write_permission)
        self.define_label(LABEL)
        self._clone.mkdir()
        self._git("init", "-q", "--template=")

    # Setting up

    def toml(self, **more):
        """Return the `[forge]` table for vc.toml."""
        keys = {"kind": self.kind, "url": self.url, "repo": self.repo, "label": LABEL} | more
        return "[forge]\n" + "".join(f"{key} = {json.dumps(it)}\n" for key, it in keys.items())

    def connect(self, repo, settings="", *, by=OWNER, git_login=True, **more):
        """Commit a vc.toml of `settings` and `[forge]`, push it, and give the `Repo` a token."""
        repo.commit({"vc.toml": f"{settings}\n{self.toml(**more)}"}, "Work from the forge")
        self._git("fetch", "-q", repo.path, "main")
        self._git("push", "-q", self._address(OWNER), "FETCH_HEAD:refs/heads/main")
        repo.git("remote", "add", "origin", self.remote)
        repo.git("update-ref", "refs/remotes/origin/main", "main")
        repo.git("branch", "-q", "--set-upstream-to", "origin/main", "main")
        self.log_in(repo, by, git_login=git_login)

    def log_in(self, repo, by=OWNER, *, git_login=True):
        repo.env["VC_FORGE_TOKEN"] = self.tokens[by]
        if git_login:
            login = self.url.replace("//", f"//{by}:{self.tokens[by]}@")
            (repo.home / ".git-credentials").write_text(f"{login}\n")
            repo.git("config", "--global", "credential.helper", "store")

    def fork(self, by=STRANGER):
        """Return the new fork's OWNER/NAME."""
        return self.api("POST", "forks", by)["full_name"]

    def revoke(self, person):
        self.api("DELETE", f"collaborators/{person}")

    def define_label(self, name):
        if name not in self._labels:
            self._labels[name] = self.api("POST", "labels", name=name, color="00aabb")["id"]
        return self._labels[name]

    def next_second(self):
        """Wait until what happens next gets a later time: forges count in whole seconds."""
        second = int(time.time())
        wait_until(lambda: int(time.time()) > second, "the next second")

    # Issues. `close`, `edit` and the comments work on pull requests too.

    def issue(self, title, body="", labels=(LABEL,), by=OWNER):
        """File an issue and return its number. A stranger's is labelled by OWNER."""
        number = self.api("POST", "issues", by, title=title, body=body)["number"]
        if labels:
            self.label(number, *labels, by=OWNER if by == STRANGER else by)
        return number

    def label(self, number, *names, by=OWNER):
        names = list(names or [LABEL])
        for name in names:
            self.define_label(name)
        self.api("POST", f"issues/{number}/labels", by, labels=names)

    def edit(self, number, by=OWNER, **fields):
        self.api("PATCH", f"issues/{number}", by, **fields)

    def close(self, number, by=OWNER):
        self.edit(number, by, state="closed")

    def reopen(self, number, by=OWNER):
        self.edit(number, by, state="open")

    def lock(self, number):
        self.api("PUT", f"issues/{number}/lock", lock_reason="spam")

    def comment(self, number, body, by=OWNER):
        return self.api("POST", f"issues/{number}/comments", by, body=body)["id"]

    def edit_comment(self, comment_id, body, by=OWNER):
        self.api("PATCH", f"issues/comments/{comment_id}", by, body=body)

    def delete_comment(self, comment_id, by=OWNER):
        self.api("DELETE", f"issues/comments/{comment_id}", by)

    def show(self, number):
        return self.api("GET", f"issues/{number}")

    def issues(self, state="all"):
        return [it for it in self._list("issues", state) if not it.get("pull_request")]

    def comments(self, number):
        return self.api("GET", f"issues/{number}/comments?per_page=100")

    # Pull requests and CI

    def open_pull(self, branch, title="A change", body="", by=WRITER, base="main"):
        pull = self.api("POST", "pulls", by, head=branch, base=base, title=title, body=body)
        return pull["number"]

    def pull(self, number):
        return self.api("GET", f"pulls/{number}")

    def pulls(self, state="all"):
        return self._list("pulls", state)

    def review(self, number, verdict="changes_requested", body="", comments=(), by=WRITER):
        """Review the head, with comments as (path, line, text), and return the review's id.

        The author of a pull request can give only the verdict `commented`.
        """
        lines = [{"path": path, self.line_field: at, "body": text} for path, at, text in comments]
        review = {"event": self.verdicts[verdict], "body": body, "comments": lines}
        head = self._settled_pull(number)["head"]["sha"]
        return self.api("POST", f"pulls/{number}/reviews", by, commit_id=head, **review)["id"]

    def status(self, commit, state, description="", name="ci"):
        """Set a commit status: pending, success, failure or error."""
        self.api("POST", f"statuses/{commit}", state=state, description=description, context=name)

    # Git

    def push(self, branch, files, message="Change some files", by=WRITER, repo=None):
        """Commit on top of the branch, or of main if it is new, and return the commit."""
        if start := self.head(branch, repo) or self.head("main", repo):
            self._git("checkout", "-q", "--detach", start)
        for name, text in files.items():
            (self._clone / name).parent.mkdir(parents=True, exist_ok=True)
            (self._clone / name).write_text(text)
        self._git("add", "--all")
        self._git("-c", f"user.name={by}", "commit", "-qm", message)
        self._git("push", "-q", self._address(by, repo), f"HEAD:refs/heads/{branch}")
        wait_until(lambda: self.ask("GET", "pulls").status == 200, "the first push to be noticed")
        for pull in self.pulls("open"):
            if pull["head"]["ref"] == branch:
                self._settled_pull(pull["number"])
        return self._git("rev-parse", "HEAD")

    def head(self, branch="main", repo=None):
        """Return the branch's commit, or None if there is no such branch."""
        return self.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}", repo=repo)

    def git(self, *arguments, repo=None):
        """Read the forge's branches as they are now, as in `git("show", "main:price.py")`."""
        self._git(
            "fetch", "-q", "--prune", "--update-head-ok", self._address(OWNER, repo),
            "+refs/heads/*:refs/heads/*",
        )  # fmt: skip
        return self._git(*arguments) or None

    def delete_branch(self, branch):
        self._git("push", "-q", self._address(OWNER), f":refs/heads/{branch}")

    # Anything else

    def api(self, method, path, by=OWNER, **fields):
        """Call a route, under the repository's unless it starts with a slash. It must succeed."""
        answer = self.ask(method, path, by, **fields)
        assert answer.status < 300, f"{method} {path}: {answer.status} {answer.body.decode()}"
        return answer.json()

    def ask(self, method, path, by=OWNER, **fields):
        route = path if path.startswith("/") else f"/repos/{self.repo}/{path}".rstrip("/")
        headers = {"authorization": f"token {self.tokens[by]}", "content-type": "application/json"}
        body = b"" if method == "GET" else json.dumps(fields).encode()
        return self.server.answer(Request(method, self.api_root + route, headers, body))

    def _list(self, path, state):
        pages = (self.api("GET", f"{path}?state={state}&page={page}") for page in count(1))
        return sorted(chain(*takewhile(bool, pages)), key=lambda it: it["number"])

    def _settled_pull(self, number):
        """Return the pull request once it shows the last push, which a forge does a bit later."""
        head = self.pull(number)["head"]
        commit = self.head(head["ref"], head["repo"]["full_name"])
        ref = f"refs/pull/{number}/head"
        wait_until(lambda: commit in self._git("ls-remote", self._address(OWNER), ref), ref)
        return self.pull(number)

    def _address(self, person, repo=None):
        return self.server.git_address(person, repo or self.repo)

    def _git(self, *arguments):
        identity = ("-c", f"user.name={OWNER}", "-c", "user.email=people@example.com")
        env = {"PATH": os.defpath, "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0"}
        done = subprocess.run(
            ["git", *identity, *arguments], cwd=self._clone, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()
