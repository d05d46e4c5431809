"""No command of CI is lost without a word, whatever shell construct it stands in."""

import json
import os
import random
import re
import subprocess
from itertools import count

import pytest

from executor.gates.ci import read_ci

COMMANDS = ("mypy m{}", "pytest m{}", "unheard-of m{}", "npm install m{}")
AROUND_A_COMMAND = (
    "{}",
    "A=1 {}",
    "true | {}",
    "{} | cat",
    "{} > /dev/null",
    "{} || exit 1",
    "true && {}",
    "out=$({})",
    'out=$({})\necho "$out"',
    'out=$({})\ntest -z "$out"',
    'echo "$({})"',
    "if ! {}; then exit 1; fi",
    "echo a | xargs {}",
    "{} <<EOF\nsome text\nEOF",
)
AROUND_A_SCRIPT = (
    "{}",
    "(cd . && {}\n)",
    "{{ {}\n}}",
    "for x in a b; do\n{}\ndone",
    "echo a | while read x; do\n{}\ndone",
    "if [ -d . ]; then\n{}\nfi",
    'case "$HOME" in\nnone) ;;\n*) {}\n;;\nesac',
    "check() {{\n{}\n}}\ncheck",
    "cat <<EOF\nsome text\nEOF\n{}",
)
ON_ONE_LINE = ("({}; {})", "for x in a b; do {}; {}; done", "{}; {}", "{} && {}")


def script(chance, numbers, depth=2):
    def command():
        return chance.choice(COMMANDS).format(next(numbers))

    if depth and chance.random() < 0.6:
        parts = [script(chance, numbers, depth - 1) for _ in range(chance.randint(1, 2))]
        return chance.choice(AROUND_A_SCRIPT).format("\n".join(parts))
    if chance.random() < 0.2:
        return chance.choice(ON_ONE_LINE).format(command(), command())
    return chance.choice(AROUND_A_COMMAND).format(command())


def read(root, run):
    workflow = {"on": "pull_request", "jobs": {"ci": {"steps": [{"run": run}]}}}
    (root / ".github/workflows").mkdir(parents=True, exist_ok=True)
    (root / ".github/workflows/ci.yml").write_text(json.dumps(workflow))
    return read_ci(root)


def marks(texts):
    return set(re.findall(r"\bm\d+", " ".join(texts)))


@pytest.mark.parametrize("seed", range(3))
def test_each_command_is_a_gate_or_set_up_or_named_and_so_is_its_program(tmp_path, seed):
    chance = random.Random(seed)
    for _ in range(100):
        ci = read(tmp_path, run := script(chance, count()))

        used = [it.command for it in (*ci.checks, *ci.installs)]
        assert marks(used + [it.what for it in ci.unused]) == marks([run]), run
        for check in ci.checks:
            programs = set(re.findall(r"mypy|pytest|unheard-of|npm", check.command))
            assert set(check.needs) - {"true", "cat", "echo", "test"} == programs, run


def test_a_command_that_fails_ci_fails_a_gate_or_is_named(tmp_path):
    for name in ("mypy", "pytest", "unheard-of", "npm"):
        (tmp_path / name).write_text('#!/bin/sh\ncase " $* " in *" m0 "*) exit 1;; esac\n')
        (tmp_path / name).chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "HOME": str(tmp_path)}

    def fails(*command):
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True).returncode

    chance = random.Random(0)
    for _ in range(80):
        ci = read(tmp_path, run := script(chance, count()))

        elsewhere = marks([it.what for it in ci.unused] + [it.command for it in ci.installs])
        if "m0" not in elsewhere and fails("bash", "-ec", run):
            assert any(fails("sh", "-c", it.command) for it in ci.checks), run
