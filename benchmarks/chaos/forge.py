"""A night's forge: the tests' stand-in for GitHub, its people, and what must hold there."""

import re
import subprocess
from collections import Counter
from contextlib import ExitStack, contextmanager
from multiprocessing.managers import BaseManager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.forge.bed import OWNER, WRITER
from tests.support.forge.github.bed import GitHubBed
from tests.support.forge.github.server import REST, serve_github
from tests.support.forked import FORK

MARKER = re.compile(r"<!-- vc:(\S+) -->")
WRITES = f"^(POST|PATCH|PUT|DELETE) ({REST}/|.*/git-receive-pack)"
CONFLICTS = 405


class Forge:
    """Lives in a process of its own, so that no forked executor inherits its threads' pipes."""

    def __init__(self, folder):
        self._serving, self._failing = ExitStack(), ExitStack()
        self._server = self._serving.enter_context(serve_github(folder))
        self._bed = GitHubBed(self._server, "shop", folder)
        self._answer, self._bed.proxy.upstream = self._bed.proxy.upstream, self._watch
        self._doubles, self._hit = set(), None

    def connect(self, repo, settings):
        """Return the token. Git gets no login, so that no file has a reason to hold it."""
        self._bed.connect(repo, settings, git_login=False)
        return self._bed.token

    def git_address(self):
        return self._server.git_address(OWNER, self._bed.repo)

    def file(self, title):
        self._bed.issue(title, by=WRITER)

    def comment(self, number, words):
        self._bed.comment(number, words, WRITER)

    def review(self, number, words):
        return self._bed.review(number, body=words)

    def merge(self, number):
        """Return whether it could be merged."""
        answer = self._bed.ask("PUT", f"pulls/{number}/merge", merge_method="merge")
        assert answer.status in (200, CONFLICTS), answer.body
        return answer.status != CONFLICTS

    def issues(self):
        return [it | {"posts": self._posts(it["number"])} for it in self._bed.issues()]

    def pulls(self, state="all"):
        return [
            it | {"posts": self._posts(it["number"]), "issue": _key(it).rpartition(":")[2]}
            for it in self._bed.pulls(state)
        ]

    def fail(self, pattern, status, **how):
        self._hit = self._failing.enter_context(
            self._bed.proxy.failing(pattern, status, git=True, **how)
        )

    def has_failed(self):
        return self._hit.is_set()

    def mend(self):
        self._failing.close()

    def writes(self):
        return [str(it) for it in self._bed.proxy.seen(WRITES)]

    def violations(self):
        found = [*self._doubles, *dict.fromkeys(self._server.problems)]
        sent = {str(it): it.target.encode() + it.body for it in self._bed.proxy.seen(WRITES)}
        sent["a pushed object"] = objects_in(self._server.folder / f"{self._bed.repo}.git")
        token = self._bed.token.encode()
        return found + [f"the token is in {name}" for name, text in sent.items() if token in text]

    def _watch(self, request):
        """Look for a double as it is posted, since the next round would delete it."""
        answer = self._answer(request)
        if posted := re.search(r"^POST .*/issues/(\d+)/comments", str(request)):
            keys = Counter(map(_key, self._bed.comments(posted[1])))
            self._doubles |= {f"{key} was posted twice" for key in keys if key and keys[key] > 1}
        return answer

    def _posts(self, number):
        return {_key(it): it["body"] for it in self._bed.comments(number) if _key(it)}


class _Elsewhere(BaseManager):
    pass


_Elsewhere.register("Forge", Forge)


@contextmanager
def serve_forge():
    with TemporaryDirectory(prefix="vc-chaos-forge-") as folder, _Elsewhere(ctx=FORK) as elsewhere:
        yield elsewhere.Forge(Path(folder))


def objects_in(repository):
    """Return the content of every git object, which on disk is compressed."""
    command = ["git", "cat-file", "--batch-all-objects", "--batch", "--unordered"]
    return subprocess.run(command, cwd=repository, capture_output=True, check=True).stdout


def _key(post):
    return marker[1] if (marker := MARKER.match(post["body"] or "")) else ""
