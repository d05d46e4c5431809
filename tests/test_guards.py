"""The table of `make guards` keeps up with the code."""

from benchmarks.guards import read_guards
from tests.support.repo import TREE


def test_each_guard_and_its_test_are_still_where_the_table_says():
    lost = []
    for name, guard in read_guards().items():
        test_file, test = guard.test.partition("[")[0].split("::")
        for file, text in ((guard.file, guard.old), (test_file, f"def {test}(")):
            if not (TREE / file).exists() or (TREE / file).read_text().count(text) != 1:
                lost.append(f"{name}: {file} must hold {text!r} once")

    assert lost == [], "Fix benchmarks/guards.toml, and try the entry: make guards GUARDS=NAME"
