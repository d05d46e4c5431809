"""The guard on large changes. Cost is counted in lines of Python run, which no load can change."""

import json
import sys

import pytest

from executor.configuration.settings import GateSettings, GuardSettings
from executor.landing.guard import Change, judge
from executor.landing.guard.change import MAX_TEXT_MIB
from storage.git import Git

TESTS = {
    "test_{}.py": "@pytest.mark.xfail\ndef test_{name}():\n    assert f(item{n}, {more}) == {n}\n",
    "{}.test.js": "it('{name}', () => {{\n  expect(price(item{n}, {more})).toBe({n})\n}})\n",
    "{}_test.go": "func Test_{name}(t *testing.T) {{\n\tt.Skip()\n\tok(item{n}, {more}, {n})\n}}\n",
    "{}.rs": "#[test] fn {name}() {{ assert_eq!(price(item{n}, {more}), {n}); }}\n",
}


def suite(file, numbers, name="old{}", more="tax", stem="all"):
    tests = (TESTS[file].format(name=name.format(n), n=n, more=more) for n in numbers)
    return {file.format(stem): "".join(tests)}


def one_file_each(size, folder, more):
    file = "{}.test.js"
    parts = (suite(file, [n], "renders", more, f"{folder}/{n}") for n in range(size))
    return {path: text for part in parts for path, text in part.items()}


def makefile(size):
    rules = "".join(f"t{n}:\n\techo {n}\n" for n in range(size))
    return {"Makefile": f"test: {' '.join(f't{n}' for n in range(size))}\n{rules}"}


def workspace(size):
    scripts = ({"test": f"pnpm --filter p{n} build", "build": "tsc"} for n in range(size))
    return {f"p{n}/package.json": json.dumps({"scripts": it}) for n, it in enumerate(scripts)}


def renamed_moved_and_edited(file):
    return lambda size: (
        suite(file, range(size)),
        suite(file, reversed(range(size)), "new{}", "vat", "moved"),
    )


CHANGES = {
    **{file: renamed_moved_and_edited(file) for file in TESTS},
    "one name in many files": lambda size: (
        one_file_each(size, "old", "tax"),
        one_file_each(size, "new", "vat"),
    ),
    "make targets": lambda size: (makefile(size), makefile(size)),
    "packages": lambda size: (workspace(size), workspace(size)),
}


def change_between(repo, *sides):
    commits = "".join(
        "commit refs/heads/sides\ncommitter T <t@example.com> 0 +0000\ndata 0\ndeleteall\n"
        + "".join(f"M 644 inline {path}\ndata {len(it)}\n{it}\n" for path, it in files.items())
        for files in sides
    )
    git = Git(repo.path)
    git("fast-import", "--force", stdin=commits)
    return Change(git, "sides~", "sides")


def findings(change):
    found = judge(change, [GateSettings(name="test", run="make; pnpm -r test")], GuardSettings())
    return [str(finding) for finding in found.weakened + found.protected]


def lines_run(change):
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        assert findings(change) == []
    finally:
        sys.settrace(previous)
    return count


@pytest.mark.parametrize("kind", CHANGES)
def test_cost_grows_in_step_with_size(repo, kind):
    small, large = (lines_run(change_between(repo, *CHANGES[kind](size))) for size in (100, 400))
    assert large < 5 * small


@pytest.mark.parametrize("file", TESTS)
def test_one_lost_test_is_named_among_many_that_were_renamed(repo, file):
    kept = [n for n in range(200) if n != 77][::-1]
    change = change_between(repo, suite(file, range(200)), suite(file, kept, "new{}"))
    [finding] = findings(change)
    assert finding.endswith("old77`")


def test_a_test_file_too_large_to_read_needs_a_person(repo):
    tests = suite("test_{}.py", [1])
    padded = {"test_all.py": tests["test_all.py"] + "#" * (MAX_TEXT_MIB << 20)}
    assert findings(change_between(repo, tests, padded)) == [
        "test_all.py: is over 32 MiB, too large for its tests to be compared",
    ]


def test_a_manifest_nested_too_deeply_is_left_to_the_gates(repo):
    assert (
        findings(change_between(repo, {"package.json": "{}"}, {"package.json": "[" * 10**6})) == []
    )
