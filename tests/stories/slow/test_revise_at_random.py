"""Whatever is sent back, and whenever, no work is lost and each change lands once."""

import os
import random
from collections import Counter

import pytest

from executor.operations.revise import revise
from executor.project import open_project
from executor.reports.invariants import examine
from tests.support.executing import by_run
from tests.support.forked_executor import ask
from tests.support.in_process import execute
from tests.support.revising import landed

pytestmark = pytest.mark.usefixtures("users_shell")
NAMES = "ABCDE"
GATE = "for file in $(cat *.needs); do test -e $file || exit 1; done"
# The ways in which one issue's work can build on another's.
LINKS = {
    "edits": "sed -i s/^{name}$/edited/ {parent}.shared",
    "needs": "echo {parent}.calls > {name}.needs",
    "blocks": "true",
}
WORK = """echo call >> {name}.calls
test -e {name}.shared || printf '%s\\n\\n' A B C D E > {name}.shared"""


def random_backlog(repo, chance):
    """Return the issues by name, each issue's parent, and an agent that works on them."""
    issues, parents, scripts = {}, {}, {}
    for position, name in enumerate(NAMES):
        issues[name] = repo.create(name, "-p", str(position))
        scripts[name] = WORK.format(name=name)
        if position and chance.random() < 0.7:
            parent, link = chance.choice(NAMES[:position]), chance.choice(list(LINKS))
            parents[name] = parent
            scripts[name] += "; " + LINKS[link].format(name=name, parent=parent)
            if link == "blocks":
                repo.bd("dep", "add", issues[name], issues[parent])
    return issues, parents, by_run(**scripts)


def built_on(name, parents, waiting):
    children = [it for it in waiting if parents.get(it) == name]
    return {name}.union(*(built_on(child, parents, waiting) for child in children))


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "2"))))
def test_just_what_builds_on_it_leaves_and_everything_lands_once(repo, seed):
    chance = random.Random(seed)
    issues, parents, agent = random_backlog(repo, chance)
    calls = Counter(NAMES)
    execute(repo, agent, GATE)

    for night in range(2):
        waiting = set(NAMES)
        for name in chance.sample(NAMES, chance.randint(1, 3)):
            if chance.random() < 0.3:
                repo.commit({f"mine{night}{name}": "The base moves.\n"})
            revise(open_project(start=repo.path), issues[name], f"Again, {night}")
            calls[name] += 1
            waiting -= built_on(name, parents, waiting) if name in waiting else set()
            assert sorted(landed(repo)) == sorted(issues[it] for it in waiting)
        execute(repo, agent, GATE)
        assert sorted(landed(repo)) == sorted(issues.values())

    made = {it: len(repo.git("show", f"vc/landed:{it}.calls").split()) for it in NAMES}
    assert made == calls
    assert {repo.show(it)["status"] for it in issues.values()} == {"closed"}
    assert [it for it in ask(repo, examine) if it.subjects] == []
