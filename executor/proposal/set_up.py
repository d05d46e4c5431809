"""Join the toolchains' set-up with the steps by which CI prepares its checks."""

import re
from collections.abc import Iterator

from executor.gates.ci import Ci, Install
from executor.gates.detect import detect
from executor.gates.detect.python_environment import PIP_INSTALL
from executor.gates.detect.toolchain import chain, within
from executor.proposal import languages
from executor.proposal.checkout import Checkout, upwards
from executor.proposal.coverage import Coverage
from executor.proposal.gates import AT_THE_TOP, Proposed, with_variables
from executor.proposal.project import Project, owner

NEW_ENVIRONMENT = "python3 -m venv .venv"
_PIP = re.compile(r"(?<![\w/.-])(?<!uv )(python[\d.]* -Im |python[\d.]* -m )?pip3? install\b")
_CHOOSES_PACKAGES = re.compile(r"BUNDLE_(GEMFILE|WITH|ONLY)|COMPOSER(_ROOT_VERSION)?")
_PLAIN_INSTALL = re.compile(
    r"(npm|pnpm|yarn|bun|bundle|composer|deno|pipenv) (ci|i|install|sync|update)( +-\S+)*"
    r"|poetry install( +--no-\S+)*"
    r"|yarn( +-\S+)*|(go mod download|cargo fetch|mix deps\.get|dotnet restore)\b.*"
)


def choose_setup(
    checkout: Checkout, projects: list[Project], ci: Ci, gates: list[Proposed]
) -> tuple[str | None, list[str]]:
    """Return the set-up, and the files and jobs that it comes from."""
    coverage = Coverage(checkout, projects, (it.gate for it in gates))
    sources = {it.source for it in gates}
    used = [
        it
        for it in projects
        if not it.workspace and it.found.setup
        # Commit hooks may need what is locked at the top, even if no gate does.
        if (it.folder == "." and it.found.locked_setup) or coverage.checks(it) or _has(it, sources)
    ]
    installs = [it for it in ci.installs if it.source in sources]
    steps = {(it.folder, _of_project(checkout, it, installs)): it.manifest for it in used}
    if not projects and (setup := detect(checkout.root).setup):
        steps[".", setup] = AT_THE_TOP
    for install in installs:
        for step in _of_install(install, used):
            steps.setdefault(step, install.source)
    whole = chain(run if cwd == "." else within(cwd, run) for cwd, run in steps)
    return whole, list(dict.fromkeys(steps.values()))


def _of_project(checkout: Checkout, project: Project, installs: list[Install]) -> str:
    """Leave it to CI's own pip commands to install a Meson project: it needs system libraries."""
    setup = project.found.setup or ""
    by_ci = any(it.cwd == project.folder and _PIP.search(it.command) for it in installs)
    if by_ci and (checkout.root / project.folder / "meson.build").is_file():
        return setup.replace(" -e . -r ", " -r ")
    return setup


def _has(project: Project, sources: set[str]) -> bool:
    return any(it.manifest in sources for it in (project, *project.members))


def _of_install(install: Install, used: list[Project]) -> Iterator[tuple[str, str]]:
    """Yield the folder and command of each step that the toolchains' set-up leaves to be done."""
    run = install.command
    project = owner(used, install.cwd, languages.of_program(run.split()[0]) or languages.PYTHON)
    is_steered = any(map(_CHOOSES_PACKAGES.fullmatch, install.env))
    is_plain = _PLAIN_INSTALL.fullmatch(run) and not is_steered
    if project and project.folder == install.cwd and is_plain:
        return
    if _PIP.search(run) or "uv pip " in run:
        python = owner(used, install.cwd, languages.PYTHON)
        home = python.folder if python else "."
        if not python:
            yield home, NEW_ENVIRONMENT
        # Named in full, so that nothing can be installed into the user's own Python.
        up = "../" * upwards(install.cwd).index(home)
        by_uv = python and python.found.program == "uv"
        pip = f"uv pip install --python {up}.venv" if by_uv else up + PIP_INSTALL
        run = _PIP.sub(pip, run).replace(" --system", "").replace(" --user", "")
    done = (it.found.setup or "" for it in used if it.folder == install.cwd)
    if not is_steered and any(re.search(rf"{re.escape(run)}( &&|;|$)", setup) for setup in done):
        return
    run = re.sub(r"\buv sync\b(?!.*--inexact)", "uv sync --inexact", run)  # or it undoes the others
    is_compound = install.env or re.search(r"[\n;#|]|\bcd ", run)
    end = "\n" if "#" in run or "\n" in run else ""
    yield install.cwd, f"({with_variables(run, install.env)}{end})" if is_compound else run
