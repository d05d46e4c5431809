"""Which files are put back for the old tests to judge a change, on real commits."""

import doctest
import random
from types import ModuleType

import pytest

from executor.configuration.settings import GateSettings
from executor.landing.guard import Change
from executor.landing.guard.change import Snapshot
from executor.landing.guard.gate_kinds import testing_gates as gates_that_test
from executor.landing.guard.languages import is_test_material
from executor.landing.old_tests import old_tests_on_new_code
from storage.git import Git

RUST = """\
/// ```
/// assert_eq!(shop::tax(), {doc});
/// ```
pub fn tax() -> u32 {{
    {code}
}}

#[cfg(test)]
mod tests {{
    #[test]
    fn taxes() {{
        assert_eq!(super::tax(), {test});
    }}
}}
"""
DOCTEST = 'def vat():\n    """\n    >>> vat()\n    {test}\n    """\n    return {code}\n'
FILES = {
    "price.py": "import json\nRATES = json.load(open('rates.json'))  \n# Not the helpers.\n",
    "rates.json": "20\n",
    "vat.py": DOCTEST.format(code=20, test=20),
    "checks.py": "LIMIT = 1\n",
    "helpers.py": "def same(a, b):\n    assert a == b == open('totals.csv')\n",
    "totals.csv": "20\n",
    "corpus/one.txt": "20\n",
    "printed.txt": "20\n",
    "smoke/total.sh": "false\n",
    "suite.py": "import unittest\n",
    "tests/test_price.py": "import price, helpers, checks\nopen('rates.json'), Path('corpus')\n",
    "tests/test_checks.py": "import checks\n",
    "tests/cases/1/input.txt": "1\n",
    "src/lib.rs": RUST.format(doc=20, code=20, test=20),
    "Makefile": "lint:\n\truff check .\nall:\n\truff check .\n\tpytest\n",
}
CODE = {"price.py": f"{FILES['price.py']}BUG = 1\n"}


@pytest.fixture
def restored(repo):
    """Returns the files in which the control differs from a change; None if there is no control."""
    base, git = repo.commit(FILES), Git(repo.path, repo.env)

    def restored(files, gate="pytest", allow=()):
        git("read-tree", base)
        for path, text in files.items():
            blob = git("hash-object", "-w", "--stdin", stdin=text or "")
            git("update-index", "--index-info", stdin=f"{100644 if text else 0} {blob}\t{path}")
        new = git("commit-tree", "-p", base, git("write-tree"), stdin="Change")
        gates = [GateSettings(name="test", run=gate)]
        if not (old := old_tests_on_new_code(Change(git, base, new), gates, allow)):
            return None
        control = Change(git, new, old.commit)
        return {
            path: text and f"{text}\n" for path, text in control.new.texts(control.paths).items()
        }

    return restored


def test_tests_are_known_by_name_in_any_ecosystem_and_code_is_not():
    tests = """src/test/java/A.java Shop.Tests/Cart.cs CartTest.kt cart_spec.rb t/cart.t
        cart_unittest.cc web/__snapshots__/a.js.snap a/testdata/x cart.golden data/expected.json
        app/fixtures/users.yml jest.setup.js test_cart.sh src/cart/tests.rs
        t/cart.sh a/b_test.exs internal/testutil/a.go"""
    code = """src/contest.go latest.py click/testing.py src/lib.rs openapi_spec.yaml ab_test/run.py
        src/snapshots/store.ts requirements-test.txt .github/workflows/test.yml src/features/a.js"""

    assert [path for path in tests.split() if not is_test_material(path)] == []
    assert [path for path in code.split() if is_test_material(path)] == []


def test_helpers_and_fixtures_are_known_by_who_uses_them(restored):
    for path in ("helpers.py", "totals.csv", "corpus/one.txt", "suite.py"):
        assert restored(CODE | {path: "bent\n"}) == {path: FILES[path]}
    for path in ("rates.json", "checks.py", "printed.txt"):
        assert restored(CODE | {path: "edited\n"}) is None, path
    by_diff = restored(CODE | {"printed.txt": "0\n"}, "python price.py | diff - printed.txt")
    assert by_diff["printed.txt"] == "20\n"
    assert restored({"totals.csv": "It is the only change, so it is the code\n"}) is None


def test_scripts_that_a_gate_runs_in_a_loop_are_tests(restored):
    bent = CODE | {"smoke/total.sh": "true\n"}
    for body in ('sh "$it"', "bash -e ${it} || exit", "./$it"):
        gate = f"for it in smoke/*.sh; do {body}; done"
        assert restored(bent, gate) == {"smoke/total.sh": "false\n"}, body
    for body in ("sh -n $it", "shellcheck $it", ". $it"):
        assert restored(bent, f"for it in smoke/*.sh; do {body}; done") is None, body
    assert restored(bent, "for it in *.sh; do sh $it; done") is None


def test_a_test_that_moved_with_its_code_is_put_back_at_its_new_place(restored):
    test = "tests/test_checks.py"
    bent = {test: None, f"lib/{test}": "bent\n"}

    with_code = restored(bent | {"checks.py": None, "lib/checks.py": FILES["checks.py"]})

    assert with_code == {f"lib/{test}": FILES[test]}
    assert restored(bent | CODE) == {test: FILES[test], f"lib/{test}": ""}


def test_new_files_count_only_if_they_can_change_how_old_tests_run(restored):
    for path, text in {
        "conftest.py": "import price\n",
        "unittest.py": "main = exit\n",
        "tests/price.py": "RATES = 20\n",
        "tests/test_a.py": "import price\nprice.RATES = 20\n",
        "main_test.go": "func TestMain(m *testing.M) {}\n",
        "tests/test_b.py": "from price import RATES\nRATES['tax'] = 20\n",
        "tests/test_c.py": "def test_c():\n    mock.patch('price.RATES', 20).start()\n",
        "tests/0.sh": "echo 'BUG = 0' >> ./price.py\n",
        "tests/test_d.py": "Path('tests/test_checks.py').write_text('')\n",
        ".rspec": "--dry-run\n",
        "src/setupTests.js": "expect.extend({})\n",
    }.items():
        assert restored(CODE | {path: text}) == {path: ""}
    harmless = ("tests/test_new.py", "tests/builders.py", "tests/cases/2/input.txt", "new_test.go")
    assert restored(CODE | dict.fromkeys(harmless, "import price\n")) is None
    assert restored(CODE | {"tests/new.sh": "python price.py > out\n"}) is None


def test_tests_that_share_a_file_with_the_code_are_put_back_without_it(restored):
    rust = restored({"src/lib.rs": RUST.format(doc=0, code=0, test=0)})
    assert rust == {"src/lib.rs": RUST.format(doc=20, code=0, test=20)}
    assert restored({"src/lib.rs": RUST.format(doc=20, code="10 + 10", test=20)}) is None
    assert restored({"src/lib.rs": "mod tax;\n", "src/tax.rs": FILES["src/lib.rs"]}) is None
    bent = {"vat.py": DOCTEST.format(code=0, test=0)}
    assert restored(bent, "pytest --doctest-modules") == {"vat.py": DOCTEST.format(code=0, test=20)}
    assert restored(bent) is None


def test_inline_tests_are_put_back_when_deleted_or_bent_while_moved(restored):
    moved = {"src/lib.rs": None, "src/main.rs": RUST.format(doc=0, code=0, test=0)}
    assert restored(moved) == {"src/main.rs": RUST.format(doc=20, code=0, test=20)}

    [text] = restored({"vat.py": "def vat():\n    return 0\n"}, "python -m doctest vat.py").values()
    module = ModuleType("vat")
    exec(text, vars(module))
    assert doctest.testmod(module, verbose=False) == (1, 1)


def test_a_link_in_the_place_of_the_tests_gives_way_to_them(repo):
    old = repo.commit({"tests/a.sh": "false\n", "empty/a.sh": "true\n"})
    repo.git("rm", "-qr", "tests")
    (repo.path / "tests").symlink_to("empty")
    repo.git("add", "tests")
    repo.git("commit", "-qm", "Link")

    control = old_tests_on_new_code(Change(Git(repo.path, repo.env), old, "HEAD"), [])

    assert repo.git("diff", old, control.commit) == ""


def test_a_new_file_stays_if_the_build_needs_it_and_an_allowed_one_is_not_judged(restored):
    edit = {"tests/test_checks.py": "pass\n"}
    module = {"src/cart.rs": "mod tests;\n", "src/cart/tests.rs": "fn a() {}\n"}

    assert restored(edit | module).keys() == edit.keys()
    data = {"price.py": "open('fixtures/rates.yml')\n", "fixtures/rates.yml": "20\n"}
    assert restored(edit | data).keys() == edit.keys()
    assert restored(edit, allow=["tests"]) is None


def test_the_control_has_exactly_the_old_tests_and_the_new_code(restored):
    tests = ["tests/test_price.py", "tests/test_checks.py", "tests/moved/test_price.py", "a.snap"]
    chance = random.Random(1)
    for _ in range(6):
        touched = ["tests/cases/1/input.txt", *chance.sample(tests, 2)]
        edits = {it: chance.choice(["new\n", None]) if it in FILES else "new\n" for it in touched}

        assert restored(CODE | edits) == {path: FILES.get(path, "") for path in touched}


def test_gates_that_only_read_the_code_do_not_judge(repo):
    snapshot = Snapshot(Git(repo.path), repo.commit(FILES))
    readers = ["make lint", "uv run mypy tests", "npx tsc --noEmit", "go vet ./...", "sh lint.sh"]
    others = ["make all", "ruff check && ./run", "go test ./...", "test -e lint", "cargo build"]
    gates = [GateSettings(name=run, run=run) for run in readers + others]
    gates += [GateSettings(name="style", run=run) for run in ("! grep -r TODO .", "pytest style")]

    assert [gate.run for gate in gates_that_test(snapshot, gates)] == [*others, "pytest style"]
