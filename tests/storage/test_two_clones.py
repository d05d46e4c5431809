"""Two people with wrong clocks edit issues and use git at random. `SEEDS=500` tries more."""

import json
import os
import random
import time

import pytest

from storage import times
from tests.support.checkouts import Checkout
from tests.support.lines import FILE, line

NAMES, FIELDS = "ab", ("notes", "design")
MOVES = [
    *("edit", "edit", "edit", "edit", "set_back", "label", "unlabel", "close", "reopen"),
    *("edit_by_hand", "commit", "commit", "commit", "amend", "stash", "pop", "discard", "reset"),
    *("revert", "pull", "pull", "pull", "switch", "visit", "pick"),
]


class Person:
    """Notes in `wanted` each value that she writes, until somebody who sees it replaces it."""

    def __init__(self, checkout, dice, wanted, story):
        self.checkout, self.dice, self.wanted, self.story = checkout, dice, wanted, story
        self.skew = dice.randint(-9, 9) * times.HOUR
        self.replaced = {}
        self.set_backs = []

    def bd(self, *arguments):
        self.story.append(f"{self.checkout.path.name}: bd {' '.join(arguments)}")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(times, "now", lambda: time.time_ns() // 1000 + self.skew)
            return self.checkout.bd(*arguments)

    def git(self, *arguments):
        done = self.checkout.tries(*arguments)
        self.story.append(f"{self.checkout.path.name}: git {' '.join(arguments)} ({done})")
        if not done and arguments[0] in ("pull", "revert", "cherry-pick"):
            for command in ("merge", "rebase", "revert", "cherry-pick"):
                self.checkout.tries(command, "--abort")
        return done

    def some_issue(self):
        return self.bd("show", f"shop-{self.dice.choice(NAMES)}")[0]

    def new_value(self):
        return f"value-{len(self.story)}."

    def write(self, issue, field, value):
        self.bd("update", issue["id"], f"--{field}", value)
        self.wanted.discard((issue["id"], issue.get(field)))
        self.wanted.add((issue["id"], value))
        self.replaced[issue["id"], field, value] = issue.get(field)

    def edit(self):
        issue, field = self.some_issue(), self.dice.choice(FIELDS)
        self.write(issue, field, self.new_value())

    def set_back(self):
        issue = self.some_issue()
        for field in FIELDS:
            if earlier := self.replaced.get((issue["id"], field, issue.get(field))):
                self.write(issue, field, earlier)
                self.set_backs.append((issue["id"], issue[field], earlier))

    def edit_by_hand(self):
        name, field = self.dice.choice(NAMES), self.dice.choice(FIELDS)
        self.wanted.discard((f"shop-{name}", old := self.checkout.in_file(name).get(field)))
        self.checkout.edit(name, **{field: (value := self.new_value())})
        self.story.append(f"{self.checkout.path.name}: by hand {name} {field} {value}")
        self.wanted.add((f"shop-{name}", value))
        self.replaced[f"shop-{name}", field, value] = old
        self.bd("list")  # git may destroy what bd has never seen

    def label(self):
        issue = self.some_issue()
        self.bd("label", "add", issue["id"], value := self.new_value())
        self.wanted.add((issue["id"], value))

    def unlabel(self):
        issue = self.some_issue()
        for label in issue.get("labels", [])[:1]:
            self.bd("label", "remove", issue["id"], label)
            self.wanted.discard((issue["id"], label))

    def close(self):
        if (issue := self.some_issue())["status"] != "closed":
            self.bd("close", issue["id"], "--reason", value := self.new_value())
            self.wanted.add((issue["id"], value))

    def reopen(self):
        if (issue := self.some_issue())["status"] == "closed":
            self.bd("reopen", issue["id"])
            self.wanted.discard((issue["id"], issue["close_reason"]))
            self.wanted.add((issue["id"], "reopened"))

    def commit(self):
        self.git("commit", "-qam", self.new_value())

    def amend(self):
        if self.checkout.tries("rev-parse", "-q", "--verify", "HEAD~2"):
            self.git("commit", "-qa", "--amend", "-m", self.new_value())

    def stash(self):
        self.git("stash", "-q")

    def pop(self):
        self.git("stash", "pop", "-q")

    def discard(self):
        self.git("checkout", "-q", "HEAD", "--", FILE)

    def reset(self):
        if self.checkout.tries("rev-parse", "-q", "--verify", "HEAD~2"):
            self.git("reset", "-q", self.dice.choice(["--soft", "--mixed", "--hard"]), "HEAD~")

    def clean_up(self):
        self.dice.choice([self.commit, self.commit, self.stash, self.discard])()

    def revert(self):
        if self.checkout.tries("rev-parse", "-q", "--verify", "HEAD~3"):
            self.clean_up()
            self.git("revert", "--no-edit", self.dice.choice(["HEAD", "HEAD~"]))

    def pull(self):
        if self.dice.random() < 0.7:
            self.clean_up()
        how = self.dice.choice(["--rebase", "--no-rebase"])
        self.git("pull", "-q", "--no-edit", "--autostash", how, "other", "HEAD")

    def switch(self):
        self.clean_up()
        self.git("switch", "-q", self.dice.choice(["main", "side"]))

    def visit(self):
        self.clean_up()
        self.git("fetch", "-q", "other", "HEAD")
        self.git("switch", "-q", "--detach", "FETCH_HEAD")
        self.bd("list")
        self.git("switch", "-q", "main")

    def pick(self):
        self.clean_up()
        self.git("cherry-pick", self.dice.choice(["main", "side"]))

    def exchange(self):
        self.bd("sync")
        assert self.git("pull", "-q", "--no-edit", "--no-rebase", "other", "HEAD")
        self.bd("sync")


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "2"))))
def test_no_edit_is_lost_and_the_clones_converge(bd, repo, seed):
    dice, wanted, story = random.Random(seed), set(), []
    repo.commit({FILE: "".join(line(name, notes="first.", design="second.") for name in NAMES)})
    checkouts = [Checkout(bd, repo).clone(name) for name in ("ann", "bob")]
    for checkout, other in (checkouts, checkouts[::-1]):
        checkout.git("remote", "add", "other", other.path)
        checkout.git("branch", "side")
    people = [Person(checkout, dice, wanted, story) for checkout in checkouts]

    for _ in range(50):
        person = dice.choice(people)
        getattr(person, dice.choice(MOVES))()
        if dice.random() < 0.4:
            person.bd("list")
    for person in people * 2:
        person.exchange()

    # To a three-way merge, there and back again is no change, and yields to the other's edit.
    for person, other in (people, people[::-1]):
        for issue_id, undone, earlier in person.set_backs:
            if {undone, earlier} & set(other.replaced.values()):
                wanted.discard((issue_id, earlier))
    told = "\n".join(story)
    assert checkouts[0].file.read_text() == checkouts[1].file.read_text(), told
    for name in NAMES:
        issue = checkouts[0].in_file(name)
        values = {value for issue_id, value in wanted if issue_id == issue["id"]}
        lost = {value for value in values - {"reopened"} if value not in json.dumps(issue)}
        assert not lost, f"{told}\n{issue}"
        if "reopened" not in values and any(f"bd close {issue['id']}" in it for it in story):
            assert issue["status"] == "closed", told
