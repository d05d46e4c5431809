"""One night in one repository: faults and user actions, then an undisturbed drain."""

import random
import shutil
import time
from collections import Counter

from benchmarks.chaos import checks
from benchmarks.chaos.faults import ENDED, MISSED, fill_the_disk, small_disk
from benchmarks.chaos.setups import SETUPS
from benchmarks.chaos.shop import AGENT, GATE, SETTINGS, TITLES
from benchmarks.chaos.user import User
from benchmarks.support import INSTALLED
from executor.process.shim import adopt_orphans
from executor.reports.snapshot import changes_since, take_snapshot
from tests.support.forked_executor import GAVE_UP, ForkedExecutor, ask
from tests.support.in_process import environment_of
from tests.support.repo import Repo

ISSUES_AT_A_TIME = 3
MOVES_TO_A_FAULT = 0.5


def night(template, seed, number, setup, faults):
    """Return counts of what happened, and the violations."""
    adopt_orphans()  # so that whatever escapes is still found, below us
    with small_disk() as disk:
        repo = Repo(disk / "shop", INSTALLED)
        shutil.copytree(template, repo.path, dirs_exist_ok=True)
        with environment_of(repo):
            it = Night(repo, random.Random(f"{seed}/{number}"), setup, faults)
            it.run()
    story = f"night {number} ({setup}): its faults and moves were {', '.join(it.dealt)}"
    found = [f"night {number}: {violation}" for violation in dict.fromkeys(it.violations)]
    return it.counts, found, story


class Night:
    def __init__(self, repo, chance, setup, faults):
        self._repo, self._chance, self._faults_left = repo, chance, faults
        self._user = User(repo, chance)
        kind, self._toml = SETUPS[setup]
        self._setup = kind(repo, self._user, chance)
        self.counts, self.dealt, self.violations = Counter([f"nights {setup}"]), [], []

    def run(self):
        try:
            with self._setup.running(self._toml):
                self._repo.git("branch", "old")
                self._checkout = ask(self._repo, take_snapshot)
                while self._faults_left:
                    self._give_work()
                    self._disturb_an_executor()
                self._drain()
                while self._setup.take_delivery():
                    self._drain()
                self._check()
        except AssertionError as error:
            self.violations.append(str(error))
        finally:
            self.violations += checks.end_orphans()
        self.counts.update(self.dealt)
        self.counts.update(f"runs {run['outcome']}" for run in self._repo.runs())

    def _give_work(self):
        if not self._setup.has_work():
            for title in self._chance.choices(TITLES, k=ISSUES_AT_A_TIME):
                self._setup.file(title)

    def _disturb_an_executor(self):
        """Start an executor, and inject faults and user actions until it ends."""
        chance, weights, faults = self._chance, self._setup.faults, []
        executor = self._start(chance.choice([1, 2]), repairs=chance.choice([0, 1]), attempts=2)
        while self._faults_left and executor.advance(chance.randint(1, self._setup.most_steps)):
            time.sleep(chance.uniform(0, 0.005))
            [fault] = chance.choices(list(weights), list(weights.values()))
            # Before the fault it meets a live executor, and after it perhaps a dead one's remains.
            moves_first = chance.random() < 0.7
            if moves_first:
                self._perhaps_move()
            effect = fault(executor, self._repo, chance) if executor.is_running() else MISSED
            if effect != MISSED:
                faults.append(fault)
                self.dealt.append(fault.__name__)
                self.counts["faults"] += 1
                self._faults_left -= 1
            if not moves_first:
                self._perhaps_move()
            if effect == ENDED:
                break
        status = executor.wait()
        had_no_room = status == GAVE_UP and fill_the_disk in faults
        if status > 0 and not (had_no_room or tripped_the_breaker(executor)):
            self.violations.append(f"an executor ended with {executor.error or 'a traceback'}")

    def _perhaps_move(self):
        if self._chance.random() >= MOVES_TO_A_FAULT:
            return
        if changed := ask(self._repo, changes_since, self._checkout):
            self.violations.append(f"the user's checkout has changed: {', '.join(changed)}")
        move = self._chance.choice(self._setup.moves)
        self.dealt.append(move.__name__)
        self.counts["moves"] += 1
        move()
        self._checkout = ask(self._repo, take_snapshot)

    def _drain(self):
        executor = self._start()
        while (status := executor.wait()) != 0 and tripped_the_breaker(executor):
            executor = self._start()
        if status != 0:
            self.violations.append(f"the last executor ended with {executor.error or status}")

    def _check(self):
        repo, user, setup = self._repo, self._user, self._setup
        user.count_late_rewrites()
        self.violations += checks.invariants(repo, self._checkout)
        self.violations += checks.issues_are_finished(repo, user, setup.landings())
        self.violations += checks.edits_are_kept(repo, user)
        self.violations += checks.landings_pass_in_a_fresh_clone(repo, setup.landed)
        self.violations += setup.violations()
        self.counts += setup.counts()

    def _start(self, workers=1, repairs=0, attempts=1):
        settings = {"workers": workers, "repairs": repairs, "max_attempts": attempts}
        return ForkedExecutor(self._repo, AGENT, GATE, **SETTINGS, **settings)


def tripped_the_breaker(executor):
    """Return whether the breaker ended it, as it should with so many bad agents."""
    return "circuit breaker" in (executor.error or "")
