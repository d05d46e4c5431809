"""Look behind a make target, a package script, a tox environment and the like."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from executor.gates.ci import makefiles, python_tasks
from executor.gates.ci.documents import listed, load, mapping
from executor.gates.detect.files import own_files, read_json, read_text

EVERY_PACKAGE = re.compile(r"turbo|nx|lerna|-r|--recursive|-ws?|-F|--filter.*|(--)?workspace.*")
FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--dir", "--cwd", "--working-dir")
SHELL_SUFFIXES = ("", ".sh", ".bash", ".ps1")  # PowerShell starts programs as a shell does


class Task(NamedTuple):
    name: str
    script: str
    folder: Path


Reader = Callable[[list[str], Path], Iterator[Task]]


def called_by(words: list[str], folder: Path) -> list[Task]:
    """Return the project's own tasks that a command runs."""
    if reader := READERS.get(words[0].rpartition("/")[2]):
        return list(reader(words, folder / (_option(words, *FOLDER_OPTIONS) or ".")))
    path = words[1] if words[0] in ("node", "ruby", "tsx") and words[1:] else words[0]
    if re.fullmatch(r"(?!/)[\w./-]{1,200}", path) and re.search(r"/|\.\w+$", path):
        if re.search(
            r"(gradlew|mvnw|configure|manage\.py|rails)$|vendor/|node_modules/|venv/", path
        ):
            return []
        if text := read_text(folder / path):
            if re.match(r"#!(?!.*sh\b)", text) or Path(path).suffix not in SHELL_SUFFIXES:
                text = _strings(text)
            return [Task(Path(path).stem, text, folder)]
    return []


def _option(words: list[str], *names: str) -> str | None:
    match = re.search(rf" (?:{'|'.join(names)})[ =](\S+)", " ".join(words))
    return match[1] if match else None


def _operands(words: list[str]) -> list[str]:
    valued = (*FOLDER_OPTIONS, "-f", "--file", "--justfile")
    pairs = pairwise(words)
    return [
        word
        for before, word in pairs
        if before not in valued and re.fullmatch(r"[a-zA-Z_*%][^=]*", word)
    ]


def _strings(source: str) -> str:
    """Return what a program in another language may run: the strings in its calls for processes."""
    calls = re.findall(r"\b(?:sh|system|exec\w*|spawn\w*|run|\w*call|Popen)[( ](.*)", source)
    return "\n".join(" ".join(re.findall(r"""["'`]([^"'`]*)["'`]""", call)) for call in calls)


def _make(words: list[str], folder: Path) -> Iterator[Task]:
    program = words[0].rpartition("/")[2]
    rules = makefiles.rules(program, folder, _option(words, "-f", "--file", "--justfile"))
    default = re.findall(r"DEFAULT_GOAL\W+(\S+)", read_text(folder / "Makefile"))
    default += [name for name in rules if name[0] not in ".%"]
    for name in _operands(words) or default[:1] or ["all"]:
        rule = rules.get(name, makefiles.Rule())
        before = [
            f"{program} {other}"
            for wanted in rule.prerequisites
            for other in rules
            if other == wanted or ("%" in other and fnmatchcase(wanted, other.replace("%", "*")))
        ]
        tests = (program, name) == ("make", "check")  # by GNU's convention
        yield Task("test" if tests else name, "\n".join(before + rule.lines), folder)


def _package_scripts(words: list[str], folder: Path) -> Iterator[Task]:
    manifests = [folder / "package.json"]
    if any(map(EVERY_PACKAGE.fullmatch, words)):
        manifests = sorted(own_files(folder, "package.json"))
    names = [word.removeprefix("npm:") for word in _operands(words) if word != "run"]
    several = len(manifests) > 1 or words[0] not in ("npm", "pnpm", "yarn", "bun")
    for manifest in manifests:
        scripts = mapping(read_json(manifest), "scripts")
        for pattern in names if several else ["test" if n == "t" else n for n in names[:1]]:
            for name in (name for name in scripts if fnmatchcase(name, pattern)):
                passed = " ".join(words[words.index("--") + 1 :]) if "--" in words else ""
                lines = (
                    scripts.get(f"pre{name}"),
                    f"{scripts[name]} {passed}",
                    scripts.get(f"post{name}"),
                )
                yield Task(name, "\n".join(map(str, filter(None, lines))), manifest.parent)


def _composer(words: list[str], folder: Path) -> Iterator[Task]:
    scripts = mapping(read_json(folder / "composer.json"), "scripts")
    for name in filter(scripts.__contains__, _operands(words)):
        lines = (
            re.sub(r"^@(php )?", lambda m: m[1] or "composer ", str(line))
            for line in listed(scripts[name])
        )
        yield Task(name, "\n".join(lines), folder)


def _deno(words: list[str], folder: Path) -> Iterator[Task]:
    for name in _operands(words)[1:2] if "task" in words else ():
        task = mapping(read_json(folder / "deno.json"), "tasks").get(name, "")
        yield Task(name, str(mapping(task).get("command", task)), folder)


def _rake(words: list[str], folder: Path) -> Iterator[Task]:
    text = read_text(folder / "Rakefile")
    for name in _operands(words) or ["default"]:
        task = rf"""^( *)task[ (]:?["']?{re.escape(name)}(?![\w]|:\w)(.*)((?:\n\1 .*|\n$)*)"""
        lines = []
        for _, head, body in re.findall(task, text, re.MULTILINE):
            others = re.findall(r"\w+(?::\w+)*", re.sub(r"%[iw]|\bdo\b.*|#.*", "", head))
            lines += [*(f"rake {other}" for other in others), _strings(body)]
        yield Task(name, "\n".join(lines), folder)


def _tox(words: list[str], folder: Path) -> Iterator[Task]:
    environments = python_tasks.tox_environments(folder)
    line = " ".join(words)
    names = re.findall(r" -e[ =]?(\S+)", line)
    for factor in re.findall(r" -[fm][ =]?(\S+)", line):
        names += [name for name in environments if factor in name.split("-")] or [factor]
    for name in ",".join(names or ["py"]).split(","):
        yield Task(name, python_tasks.tox_script(environments, name), folder)


def _nox(words: list[str], folder: Path) -> Iterator[Task]:
    sessions = python_tasks.nox_sessions(folder)
    chosen = [re.sub(r"\(.*|-(pypy)?\d.*", "", word) for word in words[1:] if word[:1] != "-"]
    for name in [name for name in chosen if name in sessions] or sessions:
        yield Task(name, sessions[name], folder)


def _pyproject(words: list[str], folder: Path) -> Iterator[Task]:
    program = words[0].rpartition("/")[2]
    scripts = python_tasks.pyproject_tasks(program, folder)
    for name in [name for name in _operands(words) if name != "run"][:1]:
        if name in scripts:
            yield Task(name, scripts[name], folder)
        elif "run" in words:  # a program of the environment
            yield Task("", " ".join(words[words.index(name) :]), folder)


def _maven(words: list[str], folder: Path) -> Iterator[Task]:
    if not _operands(words):
        for goals in re.findall(r"<defaultGoal>([^<]+)", read_text(folder / "pom.xml"))[:1]:
            yield Task("", " ".join(["mvn", *words[1:], *goals.split()]), folder)


def _taskfile(words: list[str], folder: Path) -> Iterator[Task]:
    for file in folder.glob("[Tt]askfile.y*ml"):
        for name in _operands(words) or ["default"]:
            task = mapping(load(folder, file.name), "tasks").get(name)
            about = mapping(task) or {"cmds": task}
            steps = [
                {"task": it} if isinstance(it, str) else it for it in listed(about.get("deps"))
            ]
            steps += listed(about.get("cmds", about.get("cmd")))
            lines = (
                f"task {it['task']}" if "task" in mapping(it) else str(mapping(it).get("cmd", it))
                for it in steps
            )
            yield Task(name, "\n".join(lines), folder)


READERS: dict[str, Reader] = {
    **dict.fromkeys(("make", "just"), _make),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "turbo", "nx", "lerna"), _package_scripts),
    **dict.fromkeys(("run-s", "run-p", "npm-run-all", "concurrently"), _package_scripts),
    **dict.fromkeys(("pdm", "hatch", "poe"), _pyproject),
    **dict.fromkeys(("mvn", "mvnw"), _maven),
    "task": _taskfile,
    "composer": _composer,
    "deno": _deno,
    "rake": _rake,
    "tox": _tox,
    "nox": _nox,
}
