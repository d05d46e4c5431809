"""Read the commands of tox environments, nox sessions and pre-commit hooks."""

import ast
import configparser
import re
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path

from executor.gates.ci.documents import Unreadable, listed, load, mapping
from executor.gates.detect.files import Table, read_text, read_toml

PRE_COMMIT = ".pre-commit-config.yaml"
TASK_KEYS = ("deps", "shell", "composite", "sequence", "ref")
TOX_KEYS = ("commands_pre", "commands", "commands_post")
INTERPRETER = re.compile(r"\b(?:(?:py)?py(?:\d|\b)|\d)")
TIED_CHECK = re.compile(r"^(?:py)?3.*-(?:mypy|lint|flake8|typ)")  # to one version of Python
MAX_ENVIRONMENTS = 100  # of one section
REFERENCE = re.compile(r"\{\[([^]]+)\](\w+)\}")
CONDITION = re.compile(r"([\w,!{}.-]+): +(.*)")


def tox_environments(folder: Path) -> dict[str, str]:
    """Return each environment's script; the name "" has that of the others."""
    parser, toml = _tox_settings(folder)

    def commands(section: str) -> str:
        text = "\n".join(parser[section].get(key, "") for key in TOX_KEYS)
        return REFERENCE.sub(lambda match: parser.get(match[1], match[2], fallback=""), text)

    found = {
        name: commands(section)
        for section in parser.sections()
        if section.startswith("testenv")
        for name in _expanded(section.partition(":")[2])
    }
    for name, table in ({"": toml.get("env_run_base")} | mapping(toml, "env")).items():
        if rows := [row for key in TOX_KEYS for row in listed(mapping(table).get(key))]:
            lines = (
                " ".join(word for word in listed(row) if isinstance(word, str)) for row in rows
            )
            found.setdefault(name, "\n".join(lines))
    return found


def tox_defaults(folder: Path) -> list[str]:
    """Return the environments that a plain `tox` runs in CI beside its tests."""
    parser, toml = _tox_settings(folder)
    places = (("gh-actions", "python"), ("gh", "python"), ("tox", "envlist"), ("tox", "env_list"))
    lists = [parser.get(*place, fallback="") for place in places]
    text = next(filter(None, lists), " ".join(map(str, listed(toml.get("env_list")))))
    plain = [name for name in _listed(text) if not INTERPRETER.search(name)]
    tied = [name for name in _listed(" ".join(lists)) if TIED_CHECK.search(name)]
    tests = [name for name in _listed(" ".join(lists)) if re.match(r"(py)?3.*-.*test", name)]
    is_by_factor = not tox_script(tox_environments(folder), "py").strip()
    return list(dict.fromkeys(plain + tied[:1] + (tests[:1] if is_by_factor else [])))


def is_tied(folder: Path, name: str) -> bool:
    """Whether an environment such as `py39-mypy` has commands that `py-mypy` would lack."""
    environments = tox_environments(folder)
    loose = re.sub(r"^(?:py)?3[\d.]*", "py", name)
    return tox_script(environments, name) != tox_script(environments, loose)


def _listed(text: str) -> list[str]:
    words = re.findall(r"(?:\{[^{}]*\}|[\w.-])+", re.sub(r"#.*", "", text))
    return [name for word in words for name in _expanded(word)]


def _tox_settings(folder: Path) -> tuple[configparser.ConfigParser, Table]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    toml = read_toml(folder / "tox.toml") or mapping(
        read_toml(folder / "pyproject.toml"), "tool", "tox"
    )
    try:
        parser.read_string(read_text(folder / "tox.ini") or str(toml.get("legacy_tox_ini", "")))
    except configparser.Error as error:
        raise Unreadable(f"tox.ini cannot be read: {' '.join(str(error).split())}") from error
    return parser, toml


def _expanded(name: str) -> Iterator[str]:
    """Turn `lint-{a,b}` into `lint-a` and `lint-b`."""
    choices = (part.replace(" ", "").split(",") for part in re.split(r"[{}]", name))
    return map("".join, islice(product(*choices), MAX_ENVIRONMENTS))


def tox_script(environments: dict[str, str], name: str) -> str:
    """Return an environment's commands, without the lines that are for other factors."""
    lines = []
    for line in (environments.get(name, "").strip() or environments.get("", "")).splitlines():
        if not (match := CONDITION.match(line)):
            lines.append(line)
        elif "!" in match[1] or {*re.findall(r"\w+", match[1])} & {*name.split("-")}:
            lines.append(match[2])
    script = re.sub(r"\{posargs:?([^{}]*)\}", r"\1", "\n".join(lines))
    return re.sub(r"\{env_?python\}", "python", script)


def nox_sessions(folder: Path) -> dict[str, str]:
    """Return the commands that each session runs, itself or through the file's other functions."""
    try:
        module = ast.parse(read_text(folder / "noxfile.py"))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(f"noxfile.py cannot be read: {error}") from error
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    found = {}
    for name, function in functions.items():
        lines = []
        for call in (node for node in ast.walk(function) if isinstance(node, ast.Call)):
            callee = ast.unparse(call.func)
            words = [str(word.value) for word in call.args if isinstance(word, ast.Constant)]
            if callee.endswith((".run", ".run_always", ".run_install")):
                lines.append(" ".join(words))
            elif callee in functions or callee.endswith(".notify"):
                lines.append(f"nox -s {callee if callee in functions else ' '.join(words)}")
        found[name] = "\n".join(lines)
        for keyword in (
            word for each in function.decorator_list for word in getattr(each, "keywords", ())
        ):
            if keyword.arg == "name" and isinstance(keyword.value, ast.Constant):
                found[str(keyword.value.value)] = found[name]
    return found


def pyproject_tasks(program: str, folder: Path) -> dict[str, str]:
    """Return the scripts that pyproject.toml gives to pdm, hatch or poe."""
    tool = mapping(read_toml(folder / "pyproject.toml"), "tool", program)
    tasks = mapping(tool, "scripts") | mapping(tool, "tasks")
    for environment in mapping(tool, "envs"):
        for name, task in mapping(tool, "envs", environment, "scripts").items():
            tasks[f"{environment}:{name}".removeprefix("default:")] = task

    def script(task: object, prefix: str) -> str:
        if isinstance(task, dict):
            words = " ".join(map(str, listed(task.get("cmd"))))
            return script([words, *(task[key] for key in TASK_KEYS if key in task)], prefix)
        if isinstance(task, list):
            return "\n".join(script(each, prefix) for each in task)
        other = prefix + str(task).partition(" ")[0]
        return f"{program} run {other}" if other in tasks and " " not in str(task) else str(task)

    return {name: script(task, "".join(name.rpartition(":")[:2])) for name, task in tasks.items()}


def pre_commit_hooks(root: Path) -> list[str]:
    """Return the command, or else the id, of each hook that `pre-commit run` runs."""
    config = load(root, PRE_COMMIT)
    hooks = (
        mapping(hook)
        for repo in listed(config.get("repos"))
        for hook in listed(mapping(repo).get("hooks"))
    )
    return [
        str(hook.get("entry", hook.get("id")))
        for hook in hooks
        if {"commit", "pre-commit"} & {*map(str, listed(hook.get("stages", "commit")))}
    ]
