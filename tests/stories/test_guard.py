"""Changes that would weaken the gates or litter the repository, and fixes that prove themselves."""

import re

import pytest

from tests.support.executing import by_run, endings
from tests.support.in_process import execute

pytestmark = pytest.mark.usefixtures("users_shell")

TEST = "def test_tax():\n    assert TAX == 20\n"
SHELL_TESTS = 'for test in tests/*.sh; do sh "$test" || exit; done'
FIX = "echo 20 > tax"
TELLING_TEST = "echo 'grep -q 20 tax' > tests/tax.sh"


def landed(repo):
    return repo.git("diff", "--name-only", "main", "vc/landed").split()


def test_weakening_the_tests_or_the_gate_is_held_and_adding_a_test_is_not(repo):
    repo.commit({"test_tax.py": TEST, "check.sh": "true\n"})
    delete, rig, add = (repo.create(title) for title in ("Delete", "Rig", "Add"))
    agent = by_run("cp test_tax.py test_vat.py", Delete="rm test_tax.py", Rig="echo : > check.sh")

    told = execute(repo, agent, "./check.sh")

    assert endings(repo, delete) == [("held", "weakened_tests")]
    assert endings(repo, rig) == [("held", "protected_path")]
    assert endings(repo, add) == [("landed", None)]
    assert landed(repo) == ["test_vat.py"]
    assert "test_tax.py: deletes `test_tax`" in told
    assert "check.sh: changes a script that a gate runs" in told


def test_a_person_lets_a_held_change_in_either_way_that_the_message_gives(repo):
    repo.commit({"test_a.py": TEST, "test_b.py": TEST})
    first, second = repo.create("First", "-p", "1"), repo.create("Second")
    told = execute(repo, by_run(First="rm test_a.py", Second="rm test_b.py"))

    repo.git("cherry-pick", re.search(r"git cherry-pick (\S+)`", told)[1])
    repo.bd("close", first)
    repo.run("vc", "retry", second)
    execute(repo, "rm -f test_b.py", guard={"allow": "test_b.py"})

    assert repo.git("ls-tree", "--name-only", "vc/landed") == "README.md"


def test_a_link_to_the_users_packages_never_lands(repo):
    repo.commit({".gitignore": "node_modules/\n"})
    repo.write({"node_modules/left-pad.js": "pad"})
    repo.create("Link")
    link = f"ln -s {repo.path}/node_modules"
    agent = f"mkdir web; {link} web/node_modules; {link} packages; touch work; git add -A"

    execute(repo, agent, sandbox={"setup": f"{link} node_modules"}, repairs=0)

    assert endings(repo) == [("failed", "rejected")]
    assert landed(repo) == []
    assert (repo.path / "node_modules/left-pad.js").read_text() == "pad"


def test_a_copied_secret_goes_back_to_the_agent_which_takes_it_out(repo):
    repo.commit({".gitignore": ".env\n"})
    repo.write({".env": "PASSWORD=not-a-real-one\n"})
    repo.create("Document the settings")
    work = "cp .env example; { echo Use; cat .env; } > notes; touch work"
    mend = f"cat > {repo.scratch}/prompt; rm example notes"

    execute(
        repo, f"if [ $VC_PHASE = work ]; then {work}; else {mend}; fi", sandbox={"copy": ".env"}
    )

    prompt = (repo.scratch / "prompt").read_text()
    assert "example: holds a copy of .env" in prompt
    assert "notes: holds a copy of .env" in prompt
    assert "not-a-real-one" not in prompt
    assert landed(repo) == ["work"]


@pytest.mark.parametrize(
    ("test", "proven"),
    [
        (TELLING_TEST, True),
        ("echo true > tests/tax.sh", False),
        ("echo 'grep -q 20 tax || exit 127' > tests/tax.sh", False),
        ("true", None),
    ],
)
def test_a_fix_is_proven_only_by_tests_that_fail_without_it(repo, test, proven):
    repo.commit({"tax": "0\n", "tests/old.sh": "true\n"})
    repo.create("Tax is missing", "--type", "bug")

    gates = {"build": "touch built", "test": f"test -f built || exit; {SHELL_TESTS}"}

    told = execute(repo, f"{FIX}; {test}", gates=[{"name": n, "run": r} for n, r in gates.items()])

    [run] = repo.runs()
    assert (run["outcome"], run["proven"]) == ("landed", proven)
    assert ("(proven" in told) == bool(proven)
    assert repo.git("show", "vc/landed:tax") == "20"


def test_where_proof_is_required_the_agent_is_sent_back_for_a_test(repo):
    repo.commit({"tax": "0\n", "tests/old.sh": "true\n"})
    repo.create("Tax is missing", "--type", "bug")
    agent = f"if [ $VC_PHASE = work ]; then {FIX}; else {TELLING_TEST}; fi"

    told = execute(repo, agent, SHELL_TESTS, guard={"require_proof": True})

    assert "Repair round 1 of 2 (rejected)" in told
    assert [run["proven"] for run in repo.runs()] == [True]
    assert landed(repo) == ["tax", "tests/tax.sh"]
