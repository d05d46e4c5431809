"""Read the checks that a project offers through just, Make, tox, nox and pre-commit."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from executor.errors import UsageError
from executor.gates.ci import makefiles, python_tasks
from executor.gates.ci.documents import Unreadable
from executor.gates.ci.model import Job, Step, Unused
from executor.gates.detect.files import read_text
from storage.errors import UnreadableFile

CHECK_NAME = re.compile(
    r"(?:fmt|format)(?:.?check)?|check.(?:fmt|format|types)|lint|style|flake8|vet"
    r"|type.?check|typ(?:es?|ing)|mypy|tests?|py"
)


def read(root: Path, *, beside_pipeline: bool) -> Iterator[Job | Unused]:
    """A pipeline says what must pass. Beside one, only hooks that pre-commit.ci runs count."""
    if not beside_pipeline:
        yield from _tasks(root)
    hooks = root / python_tasks.PRE_COMMIT
    if hooks.is_file() and (not beside_pipeline or "\nci:" in f"\n{read_text(hooks)}"):
        step = Step("pip install pre-commit\npre-commit run --all-files")
        yield Job(f"{python_tasks.PRE_COMMIT}: hooks", (step,))


def _tasks(root: Path) -> Iterator[Job | Unused]:
    """Yield a job for each task that is named like a check, those of just and Make first."""
    runners: list[tuple[tuple[str, ...], str, Callable[[], Iterable[str]]]] = [
        (makefiles.FILES["just"], "just {}", lambda: makefiles.rules("just", root)),
        (makefiles.FILES["make"], "make {}", lambda: makefiles.rules("make", root)),
        (
            ("tox.ini", "tox.toml", "pyproject.toml"),
            "pip install tox\ntox -e {}",
            lambda: python_tasks.tox_environments(root),
        ),
        (("noxfile.py",), "pip install nox\nnox -s {}", lambda: python_tasks.nox_sessions(root)),
    ]
    for files, script, read_names in runners:
        if file := next((file for file in files if (root / file).is_file()), None):
            try:
                names = [name or "py" for name in read_names()]
            except (Unreadable, UnreadableFile, UsageError) as error:
                yield Unused(file, "the file", str(error))
                continue
            for name in [*sorted(filter(CHECK_NAME.fullmatch, names)), *({"check"} & {*names})]:
                yield Job(f"{file}: {name}", (Step(script.format(name)),))
