"""Splitting a change into parts, and what the files are without each."""

import ast
import random

import pytest

from executor.landing.pinning.edits import EditedFile
from executor.landing.pinning.lines import read_lines
from executor.landing.pinning.parts import split


def parts_of(changes, tests=""):
    files = [EditedFile(path, old.rstrip(), new.rstrip()) for path, (old, new) in changes.items()]
    return split(files, set(tests.split()))


def names(parts):
    return [str(part) for part in parts]


ADD = "def add(a, b):\n    return a + b\n"
GO = 'package m\n\nimport (\n\t"fmt"\n)\n\nfunc A() string {\n\treturn fmt.Sprint(1)\n}\n'


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (
            "a.py",
            ADD,
            '# Sums.\ndef add(a, b):  # two\n    """Add.\n\n    Both."""\n    return a + b',
        ),
        ("a.py", ADD, "def add(\n    a,\n    b,\n):\n  return (\n    a\n    + b\n  )"),
        ("a.py", "x = 'a'\ny = [1,2]", 'x = "a"\n\ny = [1, 2]'),
        ("a.py", "import sys\nimport os\nx = 1", "import os\nimport sys\nx = 1"),
        ("a.py", f"{ADD}def b():\n    return 1", f"def b():\n    return 1\n{ADD}"),
        ("a.js", "function f(a){return a}", "/** Same.\n */\nfunction f(a) {\n  return a;\n}"),
        ("a.go", GO, GO.replace("func A", "// A says one.\nfunc A")),
        (
            "a.rs",
            "fn a() {}",
            "/// Doc.\nfn a() {}\n#[cfg(test)]\nmod t {\n    #[test]\n    fn b() {}\n}",
        ),
        ("a.sh", "echo 1", "#!/bin/sh\n# One.\necho 1 # here"),
        ("a.py", "", '"""A package."""'),
    ],
)
def test_comments_layout_and_inline_tests_are_no_parts(path, old, new):
    assert parts_of({path: (old, new)}) == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "if a:\n    b()\nc()", "if a:\n    b()\n    c()"),
        ("a.py", "x = 'a b'", "x = 'a  b'"),
        ("a.py", "x = '# a'", "x = '# b'"),
        ("a.py", "x = a + b * c", "x = (a + b) * c"),
        ("a.py", 'run(\n    """\n    a\n    """\n)', 'run(\n    """\n    b\n    """\n)'),
        ("a.py", "from slow import f", "from fast import f"),
        ("a.py", f"{ADD}def b():\n    return 1", ADD),
        ("a.c", "#define N 1", "#define N 2"),
    ],
)
def test_what_only_looks_like_layout_is_a_part(path, old, new):
    [part] = parts_of({path: (old, new)})
    assert part.texts() == {path: f"{old}\n"}


def test_a_new_file_is_split_by_function_and_the_one_that_no_test_reaches_comes_first():
    functions = [f"def f{n}():\n    return helper({n})\n\n" for n in range(6)]
    text = "".join([*functions, "def helper(n):\n    return n\n\ndef spare():\n    return 0"])

    parts = parts_of({"a.py": ("", text)}, tests="f0 f1 f2 f3 f4 f5")

    assert (len(parts), str(parts[0])) == (8, "a.py:22-23")
    assert parts[0].texts()["a.py"] == text.replace("return 0", "return None\n")


def test_a_go_function_takes_its_import_along_so_that_the_rest_builds():
    added = '\nfunc B() string {\n\treturn os.Getenv("B")\n}\n'
    [part] = parts_of({"a.go": (GO, GO.replace('"fmt"', '"fmt"\n\t"os"') + added)})

    stub = 'defer func() { _ = recover() }(); panic("taken out")'
    assert part.texts() == {"a.go": GO + added.replace('return os.Getenv("B")', stub)}


@pytest.mark.parametrize(
    ("new", "without"),
    [
        ("function f(a) {\n  return a;\n}", "function f(a) {\n  return undefined;\n}"),
        ("const f = (a) => {\n  return a;\n};", "const f = (a) => {\n  return undefined;\n};"),
        ("exports.f = (a) => a.length;", "exports.f = (a) => { return undefined; };"),
        ("const f = async a =>\n  g(a);", "const f = async a => { return undefined; };"),
        ("const all = list.map((a) => a);", None),
    ],
)
def test_a_new_function_returns_nothing_so_that_only_a_check_of_its_result_notices(new, without):
    [part] = parts_of({"a.js": ("", new)})

    assert part.texts() == {"a.js": f"{without}\n" if without else ""}


def test_a_new_constant_takes_its_users_along_from_other_files():
    changes = {
        "k.py": ("A = 1", "A = 1\nLIMIT = 5"),
        "b.py": (ADD, f"from k import LIMIT\n{ADD.replace('a + b', 'min(LIMIT, a + b)')}"),
    }
    whole, use = sorted(parts_of(changes), key=str, reverse=True)

    assert whole.texts() == {"k.py": "A = 1\n", "b.py": ADD}
    assert use.texts() == {"b.py": ADD}


def test_a_helper_that_lost_its_last_caller_comes_back_with_that_caller():
    old = "def helper():\n    return 1\ndef f():\n    return helper()\n"
    [part] = parts_of({"a.py": (old, "def f():\n    return 2")})

    assert (str(part), part.texts()) == ("a.py:1-2", {"a.py": old})


def test_a_renamed_file_is_no_part():
    assert parts_of({"a.py": (ADD, ""), "b.py": ("", ADD)}) == []


def test_parts_that_look_alike_take_turns_between_files():
    old, new = ("\n".join(f"{name} = {value}" for name in "ABCD") for value in (1, 2))

    parts = parts_of({"a.py": (old, new), "b.py": ("E = 1", "E = 2")})

    assert names(parts)[:3] == ["a.py:1", "b.py:1", "a.py:2"]


def program(values, chance):
    """Write functions and methods that return these values, in a random style."""
    lines = []
    for owner, members in values.items():
        indent = "    " * (owner != "")
        lines += [f"class {owner}:", "    kept = 0"] * (owner != "")
        for name, value in members.items():
            lines += chance.choice([[], [""], [f"{indent}# About {name}."]])
            lines += [f"{indent}@staticmethod", f"{indent}def {name}():"]
            lines += chance.choice([[], [f'{indent}    """Doc\n\n{indent}    (more."""']])
            lines += [f"{indent}    x = {value}{chance.choice(['', '  # why'])}"]
            lines += [f"{indent}    return x"]
    return "\n".join(lines)


def behaviour(text):
    scope, found = {}, {}
    exec(compile(ast.parse(text), "a.py", "exec"), scope)
    for owner, members in (("", scope), ("K", vars(scope["K"]))):
        for name in (it for it in members if it.startswith("f")):
            if (value := members[name]()) is not None:
                found[owner, name] = value
    return found


@pytest.mark.parametrize("seed", range(60))
def test_each_part_undoes_exactly_one_of_the_changes_in_behaviour(seed):
    chance = random.Random(seed)

    def version():
        return {
            owner: {f"f{owner}{n}": chance.randrange(2) for n in range(6) if chance.random() < 0.7}
            for owner in ("K", "")
        }

    old, new = program(version(), chance), program(version(), chance)
    before, after = behaviour(old), behaviour(new)
    changed = {key for key in before | after if before.get(key) != after.get(key)}

    head, lines = read_lines("a.py", f"{new}\n")
    assert head + "".join(line.text for line in lines) == f"{new}\n"
    undone = []
    for part in parts_of({"a.py": (old, new)}):
        without = behaviour(part.texts()["a.py"])
        [key] = [key for key in without | after if without.get(key) != after.get(key)]
        assert without.get(key) == before.get(key)
        undone.append(key)
    assert sorted(undone) == sorted(changed)
