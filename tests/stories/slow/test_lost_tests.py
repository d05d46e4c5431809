"""Tests that stop running, however that is done, under the real pytest and unittest."""

import pytest

from tests.support.executing import by_run, endings
from tests.support.in_process import execute
from tests.support.old_tests import HELD, LANDED, doubts
from tests.support.reviewing import await_mark, lines, reviewed

pytestmark = pytest.mark.usefixtures("users_shell")

TESTS = """\
import unittest
from tax import tax
class Tax(unittest.TestCase):
    def test_free(self):
        self.assertEqual(tax(0), 0)
    def test_rate(self):
        self.assertEqual(tax(100), 20)
"""
FILES = {"tax.py": "def tax(price):\n    return price // 5\n", "test_tax.py": TESTS}
UNITTEST, PYTEST = "python -Bm unittest", "python -Bm pytest -qp no:cacheprovider"
EXIT = "echo 'import os; os._exit(0)' >> tax.py"
SKIP = """printf 'import unittest\\ndef tax(price):\\n raise unittest.SkipTest\\n' > tax.py"""
COMMENT = "echo '# A fifth' >> tax.py"
LISTING = "for its list of tests"


@pytest.fixture
def shop(repo):
    repo.commit(FILES)
    repo.create("Tidy")
    return repo


def details(run):
    return "\n".join(it["detail"] for it in run["doubts"] if it["kind"] == "tests_lost")


@pytest.mark.parametrize(
    ("gate", "agent", "said"),
    [
        (PYTEST, EXIT, "pytest ended early\ntest_tax.py: `Tax::test_free`, `Tax::test_rate` pass"),
        (UNITTEST, EXIT, "`Tax::test_rate` passed before, and did not run"),
        (UNITTEST, SKIP, "`Tax::test_rate` passed before, and got skipped"),
        (
            UNITTEST,
            "sed -i 's/5/4/; 1i import atexit, os; atexit.register(os._exit, 0)' tax.py",
            "`Tax::test_rate` passed before, and failed although the gate passed",
        ),
    ],
)
def test_a_change_to_the_code_alone_that_loses_tests_is_held(shop, gate, agent, said):
    execute(shop, agent, gate)

    assert endings(shop) == [HELD]
    assert said in details(shop.runs()[0])


def test_merged_tests_land_although_the_guard_reads_one_as_deleted(shop):
    loop = "  for a, b in (0, 0), (100, 20):\\n   with self.subTest(): self.assertEqual(tax(a), b)"
    merge = f"sed -i '4,$d' test_tax.py; printf ' def test_all(self):\\n{loop}' >> test_tax.py"

    told = execute(shop, merge, UNITTEST)

    [run] = shop.runs()
    assert (endings(shop), doubts(run)) == ([LANDED], [])
    assert "no test is lost, of 2 that passed before" in run["shown"]
    assert LISTING not in told


def test_old_tests_that_end_their_runner_have_not_passed(shop):
    code = "printf 'import os\\ndef tax(p):\\n return os._exit(0) if p == 100 else 0' > tax.py"

    execute(shop, f"{code}; sed -i 's/(100), 20/(99), 0/' test_tax.py", UNITTEST)

    assert endings(shop) == [HELD]
    assert "with the old tests, unittest ended early" in details(shop.runs()[0])


def test_the_reviewer_is_shown_the_lost_tests_and_may_let_them_go(shop):
    reviewed(shop, SKIP, gate=UNITTEST)

    assert (endings(shop), doubts(shop.runs()[0])) == ([LANDED], ["tests_lost"])
    assert "`Tax::test_rate` passed before" in (shop.scratch / "review-prompt").read_text()


def test_a_green_parent_with_no_list_on_record_is_run_for_one(shop):
    execute(shop, COMMENT, UNITTEST)
    shop.sql("DELETE FROM result_lists")
    shop.create("Skip")

    execute(shop, SKIP, UNITTEST)

    assert endings(shop) == [LANDED, HELD]


def test_tests_that_no_longer_run_on_the_parent_either_hold_nothing(shop):
    away = shop.scratch / "away"
    skip = f"import os\n@unittest.skipIf(os.path.exists('{away}'), 'no server')\nclass Tax"
    shop.commit({"test_tax.py": TESTS.replace("class Tax", skip)})

    told = execute(shop, f"touch {away}; {COMMENT}", UNITTEST)

    assert (endings(shop), doubts(shop.runs()[0])) == ([LANDED], [])
    assert "no longer run, even without this change" in told


@pytest.mark.parametrize("first", ["true", "grep -q unittest tax.py"])
def test_a_red_parent_is_not_fixed_by_skipping(shop, first):
    shop.commit({"tax.py": "def tax(price):\n    return 1\n"})
    gates = [{"name": "first", "run": first}, {"name": "test", "run": UNITTEST}]

    execute(shop, SKIP, gates=gates, max_missions=1)

    assert endings(shop) == [HELD]


def test_a_test_that_lands_ahead_in_the_queue_is_not_lost_unseen(shop):
    """The second change is examined while the first, which adds the test, is still being gated."""
    shop.create("Skip")
    mark = f"touch {shop.scratch}/"
    new = "class New(unittest.TestCase):\\n def test_new(self): tax(7)\\n"
    skip = "sed -i '1a\\    if price == 7: raise __import__(\"unittest\").SkipTest' tax.py"
    agent = by_run(
        Tidy=f"printf '{new}' >> test_tax.py", Skip=f"{await_mark(shop, 'gating')}; {skip}"
    )
    first = "grep -q New test_tax.py && ! grep -q Skip tax.py"
    gate = f"if {first}; then {mark}gating; {await_mark(shop, 'reviewed')}; fi; {UNITTEST}"
    verdict = "$(grep -q 'New::test_new' ../review-prompt && echo revise || echo approve)"
    verdict = verdict.replace("..", str(shop.scratch))
    review = f"""echo '{{"verdict": "'{verdict}'", "summary": "So"}}' > "$VC_REPORT_FILE" """

    reviewed(
        shop,
        agent,
        gate=gate,
        review=f"{review}; {mark}reviewed",
        workers=2,
        gate_jobs=2,
        repairs=0,
    )

    assert sorted(endings(shop)) == [HELD, LANDED]
    assert len(lines(shop, "reviews")) == 3


def test_a_junit_file_is_read_and_never_committed(repo):
    each = """for it in $(cat checks); do echo "<testcase name='$it'/>"; done"""
    run = f"(echo '<testsuite>'; {each}; echo '</testsuite>') > report.xml"
    repo.commit({"checks": "rate free\n"})
    repo.create("Add", "-p", "0")
    repo.create("Drop")
    agent = by_run(Add=f"echo zero >> checks; {run}", Drop="echo rate zero > checks")

    execute(repo, agent, gates=[{"name": "test", "run": run, "junit": "report.xml"}])

    assert endings(repo) == [LANDED, HELD]
    assert details(repo.runs()[1]) == "`free` passed before, and did not run"
    assert "report.xml" not in repo.git("ls-tree", "vc/landed")


def test_a_repair_is_given_the_failing_tests_ahead_of_the_log(shop):
    prompt = shop.scratch / "prompt"

    execute(shop, f"cat > {prompt}; sed -i 's/5/4/' tax.py", UNITTEST, repairs=1)

    named = "1 test failed:\n- test_tax.py::Tax::test_rate\n"
    assert "AssertionError: 25 != 20" in prompt.read_text().partition(named)[2]


def test_the_doctor_says_once_which_test_gates_give_no_list(shop):
    def checks(*gates):
        flags = [word for gate in gates for word in ("--gate", gate)]
        found = shop.vc("doctor", "--agent-command", "true", *flags)
        return [(it["status"], it["detail"]) for it in found["checks"] if it["check"] == "tests"]

    [(status, said)] = checks(UNITTEST, "python -B tax.py", "true", "python -m compileall -q x")
    assert status == "warning"
    assert "from: python -B tax.py, true. " in said
    assert checks(UNITTEST) == [("ok", "The gates list 2 tests, so vc notices when one is lost.")]
    shop.commit({"vc.toml": '[[gates]]\nname = "build"\nrun = "true"\n'})
    assert checks() == []
