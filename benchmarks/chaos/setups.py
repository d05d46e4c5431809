"""Where a night's issues come from and its work goes, with the faults and checks that this adds."""

import signal
from collections import Counter
from contextlib import contextmanager
from itertools import count

from benchmarks.chaos import forge_checks
from benchmarks.chaos.faults import ENDED, FAULTS, MISSED
from benchmarks.chaos.forge import WRITES, serve_forge
from benchmarks.chaos.user import MOVES
from tests.support.repo import wait_until


class Local:
    """Issues from `bd`, and landings on a local branch."""

    settings = 'base = "main"'  # since the user switches branches
    landed = "vc/landed"
    most_steps = 100  # a little more than the commands of a start and one whole run

    def __init__(self, repo, user, chance):
        self._repo, self._user, self._chance = repo, user, chance
        self.faults = dict(FAULTS)
        self.moves = [getattr(user, name) for name in MOVES]

    @contextmanager
    def running(self, settings):
        self._repo.write({"vc.toml": f"{settings}\n{self.settings}\n"})
        self._repo.git("add", "vc.toml")
        self._repo.git("commit", "-qm", "Configure vc", "--only", "vc.toml")
        yield

    def has_work(self):
        return any(it["status"] in ("open", "in_progress") for it in self._user.issues())

    def file(self, title):
        self._repo.create(title)

    def take_delivery(self):
        """Do what people do after a drain. Return whether another must follow."""
        return False

    def landings(self):
        trailers = "--format=%(trailers:key=Vc-Issue,valueonly)"
        return Counter(self._repo.git("log", trailers, self.landed).split())

    def violations(self):
        return ()

    def counts(self):
        return Counter()


class Hosted(Local):
    """Issues from a forge, which closes them once the local branch is pushed."""

    most_steps = 130

    def __init__(self, repo, user, chance):
        super().__init__(repo, user, chance)
        self.faults |= {self.outage: 1, self.lose_an_answer: 1, self.kill_at_a_write: 2}
        self.moves += [self.reply] * 2
        self._words = (f"remark-{number}" for number in count())
        self._filed, self._replies, self._reviews, self._is_pushed = 0, [], [], False

    @contextmanager
    def running(self, settings):
        with serve_forge() as self._forge:
            self._repo.git("reset", "-q", "staged")
            token = self._forge.connect(self._repo, f"{settings}\n{self.settings}")
            self._repo.git("add", "staged")
            self._repo.env["VC_FORGE_TOKEN"] = token
            yield

    def has_work(self):
        return len(self._user.issues()) < self._filed or super().has_work()

    def file(self, title):
        self._forge.file(title)
        self._filed += 1

    def take_delivery(self):
        was_pushed, self._is_pushed = self._is_pushed, True
        self._repo.git("push", "-qf", self._forge.git_address(), f"{self.landed}:main")
        return not was_pushed

    def violations(self):
        repo, forge, user = self._repo, self._forge, self._user
        yield from forge_checks.issues_are_mirrored(forge, user, self.landings())
        yield from forge_checks.replies_have_arrived(repo, user, self._replies)
        yield from forge_checks.pull_requests_are_single(forge, user)
        yield from forge_checks.reviews_are_answered(forge, user, self._reviews)
        yield from forge_checks.nothing_is_left_to_send(repo, forge)
        yield from forge_checks.token_is_on_no_disk(repo)
        yield from forge.violations()

    def counts(self):
        return Counter(
            forge_writes=len(self._forge.writes()), pull_requests=len(self._forge.pulls())
        )

    def reply(self):
        """Comment on an open issue, which hands it back if it is parked."""
        if issues := [it for it in self._forge.issues() if it["state"] == "open"]:
            issue, words = self._chance.choice(issues), next(self._words)
            self._forge.comment(issue["number"], words)
            self._replies.append((issue["html_url"], words))

    def outage(self, executor, _repo, chance):
        """Fail every request, git's too, or hang up on it."""
        with self._failing("", chance.choice([500, 503, None])):
            executor.advance(chance.randint(1, 30))
            return None if self._has_failed(executor) else MISSED

    def lose_an_answer(self, executor, _repo, chance):
        with self._failing(WRITES, chance.choice([502, None]), carried_out=True, times=1):
            return None if self._has_failed(executor) else MISSED

    def kill_at_a_write(self, executor, _repo, chance):
        """Kill it while it waits for the answer to a write, which may have been carried out."""
        with self._failing(WRITES, None, carried_out=chance.random() < 0.7, hangs=True, times=1):
            if not self._has_failed(executor):
                return MISSED
            executor.signal(signal.SIGKILL)
        return ENDED

    @contextmanager
    def _failing(self, *what, **how):
        self._forge.fail(*what, **how)
        try:
            yield
        finally:
            self._forge.mend()

    def _has_failed(self, executor):
        """Wait until a request meets the fault, or the executor ends."""
        wait_until(lambda: self._forge.has_failed() or not executor.is_running(), "a request")
        executor.skip_steps()
        return self._forge.has_failed()


class PullRequests(Hosted):
    """Issues from a forge, where people review and merge the pull requests."""

    settings = 'land = "pr"\nbase = "origin/main"'
    landed = "origin/main"
    most_steps = 200

    def __init__(self, repo, user, chance):
        super().__init__(repo, user, chance)
        self.moves += [self.review, self.merge] * 3

    def has_work(self):
        self.merge()  # or they would soon reach `max_open`
        return super().has_work()

    def take_delivery(self):
        return sum(self._forge.merge(it["number"]) for it in self._forge.pulls("open")) > 0

    def landings(self):
        return Counter(it["issue"] for it in self._forge.pulls() if it["merged_at"])

    def review(self):
        if pulls := self._forge.pulls("open"):
            number = self._chance.choice(pulls)["number"]
            self._reviews.append((number, self._forge.review(number, next(self._words))))

    def merge(self):
        """Merge one, once vc has had our words: it reads no more of an issue that is closed."""
        if any(forge_checks.replies_have_arrived(self._repo, self._user, self._replies)):
            return
        pulls = self._forge.pulls("open")
        if ready := [it for it in pulls if not forge_checks.unanswered(it, self._reviews)]:
            self._forge.merge(self._chance.choice(ready)["number"])


SETUPS = {
    "local": (Local, ""),
    "strict": (Local, 'confine = "strict"'),
    "forge": (Hosted, ""),
    "pr": (PullRequests, ""),
    "strict-pr": (PullRequests, 'confine = "strict"'),
}
