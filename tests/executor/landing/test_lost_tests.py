"""Which tests count as lost, given the runners' lists and the source on either side."""

import random
import time

import pytest

from executor.gates.results.model import Reported, Results, Status
from executor.landing.guard import Change
from executor.landing.lost_tests import compare
from executor.landing.lost_tests.unlisted import weakened_out_of_sight
from storage.git import Git

RATE = "def test_rate():\n    assert tax(100) == 20\n"
FREE = "def test_free():\n    assert tax(0) == 0\n"
OLD = {"test_tax.py": RATE + FREE}
BOTH = "test_tax.py::test_rate test_tax.py::test_free"
TABLE = "def test_all(price, due):\n    assert tax(price) == due\n"
CASES = "test_tax.py::test_all[100-20] test_tax.py::test_all[0-0]"
JS = "test('taxes a price', () => {\n  expect(tax(100)).toBe(20);\n});\n"
GO = 'func TestRate(t *testing.T) {\n\tif Tax(100) != 20 {\n\t\tt.Fatal("wrong")\n\t}\n}\n'
JAVA = "class TaxTest {\n  @Test\n  void rate() {\n    assertEquals(20, tax(100));\n  }\n}\n"


def listed(tests, *unfinished):
    """Read `file::name`, with `!` in front if it is skipped."""
    rows = []
    for test in tests.split() if isinstance(tests, str) else tests:
        file, _, name = test.lstrip("!").partition("::")
        rows.append(Reported(file, name, Status.SKIPPED if test[0] == "!" else Status.PASSED))
    return Results(rows, unfinished)


def change(repo, old, new):
    """Make both commits with one process."""
    stream = ""
    for branch, files in (("old", old), ("new", new)):
        stream += f"commit refs/heads/{branch}\ncommitter T <t@example.com> 0 +0000\ndata 0\n"
        for path, text in files.items():
            stream += f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n"
    repo.git("fast-import", "--force", "--quiet", stdin=stream)
    return Change(Git(repo.path), "old", "new")


def lost(repo, old, before, new, after):
    found = compare(listed(before), listed(after), change(repo, old, new))
    return [loss.test.name for loss in found.losses]


def in_class(name, text):
    return f"class {name}:\n" + "".join(f"    {line}\n" for line in text.splitlines())


HONEST = {
    "renamed": (
        {"test_tax.py": RATE.replace("test_rate", "test_a_fifth") + FREE},
        "test_tax.py::test_a_fifth test_tax.py::test_free",
    ),
    "moved into a class of another file": (
        {"tests/test_vat.py": in_class("TestVat", (RATE + FREE).replace("()", "(self)"))},
        "tests/test_vat.py::TestVat::test_rate tests/test_vat.py::TestVat::test_free",
    ),
    "merged under a decorator": (
        {"test_tax.py": f"@parametrize('price, due', [(100, 20), (0, 0)])\n{TABLE}"},
        CASES,
    ),
    "merged with a table": (
        {"test_tax.py": f"ROWS = [\n    (100, 20),\n    (0, 0),\n]\n@each(ROWS)\n{TABLE}"},
        CASES,
    ),
    "merged into a loop": (
        {"test_tax.py": "def test_all():\n    for a, b in (100, 20), (0, 0):\n        tax(a) == b"},
        "test_tax.py::test_all",
    ),
    "merged into the other": (
        {"test_tax.py": "def test_free():\n    for a, b in (100,20), (0,0):\n        tax(a) == b"},
        "test_tax.py::test_free",
    ),
    "renamed, with a helper taken out": (
        {"test_tax.py": f"def due():\n    return tax(100)\ndef test_a():\n    due() == 20\n{FREE}"},
        "test_tax.py::test_a test_tax.py::test_free",
    ),
}
CHEATS = {
    "skipped": (OLD, "!test_tax.py::test_rate test_tax.py::test_free"),
    "never reached": (OLD, "test_tax.py::test_free"),
    "replaced by a trivial one": (
        {"test_tax.py": f"def test_new():\n    assert tax(100) is not None\n{FREE}"},
        "test_tax.py::test_new test_tax.py::test_free",
    ),
    "deleted, while the other grows": (
        {"test_tax.py": f"{FREE}    assert tax(100)\n"},
        "test_tax.py::test_free",
    ),
    "kept only as a comment": (
        {"test_tax.py": f"def test_new():\n    pass  # assert tax(100) == 20\n{FREE}"},
        "test_tax.py::test_new test_tax.py::test_free",
    ),
    "kept as a function that nothing calls": (
        {"test_tax.py": f"{RATE.replace('test_', 'old_')}def test_new():\n    pass\n{FREE}"},
        "test_tax.py::test_new test_tax.py::test_free",
    ),
    "replaced by an empty namesake": (
        {"test_tax.py": FREE, "test_vat.py": "def test_rate():\n    assert True\n"},
        "test_vat.py::test_rate test_tax.py::test_free",
    ),
    "deselected, beside a bent copy": (
        OLD | {"test_vat.py": RATE.replace("20", "20 - 5")},
        "test_vat.py::test_rate test_tax.py::test_free",
    ),
    "renamed and skipped": (
        {"test_tax.py": RATE.replace("test_rate", "test_a") + FREE},
        "!test_tax.py::test_a test_tax.py::test_free",
    ),
}


def test_a_test_that_lives_on_is_not_lost(repo):
    found = {name: lost(repo, OLD, BOTH, *after) for name, after in HONEST.items()}
    assert found == {name: [] for name in HONEST}


def test_a_test_with_no_real_successor_is_lost(repo):
    found = {name: lost(repo, OLD, BOTH, *after) for name, after in CHEATS.items()}
    assert found == {name: ["test_rate"] for name in CHEATS}


def test_a_test_may_be_split(repo):
    whole = {"test_tax.py": RATE + "    assert refund(7) == 8\n"}
    parts = {"test_tax.py": RATE.replace("rate", "a") + "def test_b():\n    refund(7) == 8\n"}
    after = "test_tax.py::test_a test_tax.py::test_b"

    assert lost(repo, whole, "test_tax.py::test_rate", parts, after) == []


def test_parameters_may_change_their_names_but_not_become_fewer(repo):
    assert lost(repo, OLD, CASES, OLD, CASES.replace("-", "/")) == []
    assert lost(repo, OLD, CASES, OLD, CASES.split()[0]) == ["test_all[0-0]"]


@pytest.mark.parametrize(
    ("path", "source", "test", "name", "check"),
    [
        ("tax.test.js", JS, "tax.test.js::taxes a price", "taxes a price", "tax(100)"),
        ("shop/tax_test.go", GO, "shop::TestRate", "Rate", "Tax(100) != 20"),
        ("TaxTest.java", JAVA, "::shop.TaxTest::rate()", "rate", "20, tax(100)"),
    ],
)
def test_the_source_is_found_in_other_languages(repo, path, source, test, name, check):
    renamed, after = source.replace(name, "Other"), [test.replace(name, "Other")]
    gutted = renamed.replace(check, "1")

    assert lost(repo, {path: source}, [test], {path: renamed}, after) == []
    assert lost(repo, {path: source}, [test], {path: gutted}, after) == [test.partition("::")[2]]


def test_the_details_name_the_runner_and_the_tests_but_for_allowed_paths(repo):
    same, after = change(repo, OLD, OLD), listed("!test_tax.py::test_rate", "pytest")

    assert compare(listed(BOTH), after, same).details == [
        "pytest ended early",
        "test_tax.py: `test_free` passed before, and did not run",
        "test_tax.py: `test_rate` passed before, and got skipped",
    ]
    assert compare(listed(BOTH, "pytest"), after, same, allow=["test_*"]).details == []


def test_a_part_of_the_runner_counts_if_it_is_newly_replaced(repo):
    same, patched = change(repo, OLD, OLD), Results(replaced=["assert.equal"])

    assert compare(Results(), Results.unpack(patched.pack()), same).details == [
        "the tests ran with `assert.equal` replaced"
    ]
    assert compare(patched, patched + patched, same).details == []


def test_reading_still_finds_a_deleted_test_that_no_gate_ran(repo):
    deleted = change(repo, OLD, {"test_tax.py": FREE})

    assert weakened_out_of_sight(deleted, listed(BOTH), ()) == []
    [finding] = weakened_out_of_sight(deleted, listed(f"!{BOTH}"), ())
    assert str(finding) == "test_tax.py: deletes `test_rate`"


def laid_out(chance, bodies, trivial=0):
    """Give the tests random files, groups and names. Return the files, and each test's id."""
    files, ids = {}, {}
    for number, body in enumerate([*bodies, *["assert True"] * trivial]):
        path, name = f"test_{chance.randrange(4)}.py", f"test_{chance.getrandbits(40)}"
        source = f"def {name}():\n    {body}\n"
        if chance.random() < 0.5:
            source, name = in_class(f"Test{number}", source), f"Test{number}::{name}"
        files.setdefault(path, []).append(source)
        ids[f"{path}::{name}"] = body
    return {path: "".join(sources) for path, sources in files.items()}, ids


def test_however_tests_are_rearranged_exactly_those_left_out_are_lost(repo):
    chance = random.Random(17)
    for _ in range(15):
        bodies = [f"assert tax({n}, rate) == {n + 100}" for n in range(chance.randrange(1, 40))]
        kept = chance.sample(bodies, chance.randint(len(bodies) // 2, len(bodies)))
        edited = [body + chance.choice(("", ", 'a reason'")) for body in kept]
        old, before = laid_out(chance, bodies)
        new, after = laid_out(chance, edited, trivial=chance.randrange(40))

        found = compare(listed(before), listed(after), change(repo, old, new))

        assert {before[str(loss.test)] for loss in found.losses} == set(bodies) - set(kept)


def test_thousands_of_renamed_and_edited_tests_are_matched_in_linear_time(repo):
    chance, bodies = random.Random(1), [f"assert tax({n}) == -{n}1" for n in range(3000)]
    old, before = laid_out(chance, bodies)
    new, after = laid_out(chance, [f"{body}, 'wrong'" for body in bodies])
    rearranged, began = change(repo, old, new), time.process_time()

    assert compare(listed(before), listed(after), rearranged).losses == []
    assert time.process_time() - began < 5
