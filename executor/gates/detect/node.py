"""Detect the gates of Node projects: npm, pnpm, yarn and bun, with or without workspaces."""

import re
from dataclasses import dataclass
from pathlib import Path

from executor.gates.detect.files import has_lock, own_files, read_json, read_text, table
from executor.gates.detect.node_workspaces import members
from executor.gates.detect.rules import Sign
from executor.gates.detect.table import DENO as DENO_RULES
from executor.gates.detect.table import DENO_MANIFESTS
from executor.gates.detect.toolchain import Toolchain, chain, within


@dataclass(frozen=True)
class Manager:
    program: str
    locks: tuple[str, ...]
    locked_install: str
    loose_install: str
    run: str = "run"


NPM = Manager(
    "npm", ("package-lock.json", "npm-shrinkwrap.json"), "ci", "install --no-package-lock"
)
PNPM = Manager("pnpm", ("pnpm-lock.yaml",), "install --frozen-lockfile", "install --no-lockfile")
YARN = Manager("yarn", ("yarn.lock",), "install --frozen-lockfile", "install --no-lockfile")
BERRY = Manager("yarn", ("yarn.lock",), "install --immutable", "install --no-immutable")
BUN = Manager("bun", ("bun.lock", "bun.lockb"), "install --frozen-lockfile", "install --no-save")
DENO = Manager("deno", ("deno.lock",), "install --frozen", "install --no-lock", "task")

DEPENDENCY_FILES = (
    *("package.json", "pnpm-workspace.yaml", ".npmrc", ".yarnrc", ".yarnrc.yml"),
    *(NPM.locks + PNPM.locks + YARN.locks),
)
SCRIPTS = {
    "lint": ("lint", "lint:check", "lint:ci"),
    "typecheck": ("typecheck", "type-check", "check-types"),
    "build": ("build",),
    "test": ("test", "test:ci", "test:unit"),
}
# npm's placeholder and a bare echo check nothing, a watcher never ends, and a fixer hides faults.
NO_GATE = re.compile(
    r"no test specified|^\s*(echo [^&;|]*(&& *exit \d)?|exit 0|true)?\s*$"
    r"|--(watch|watchAll|fix|write)(?![\w-]|[= ]false)"
)


def detect(root: Path) -> Toolchain:
    if not (manager := _manager(root)) or manager is BUN or not (root / "package.json").is_file():
        return Toolchain()
    return _toolchain(root, manager, _gates(root, manager))


def detect_bun(root: Path) -> Toolchain:
    """Detect a project of bun, which runs tests without a script."""
    if _manager(root) is not BUN:
        return Toolchain()
    gates = _gates(root, BUN)
    if "test" not in gates and any(own_files(root, "*[._]test.[jt]s*", "*[._]spec.[jt]s*")):
        gates["test"] = 'bun test --reporter=junit --reporter-outfile="$TMPDIR/bun.xml"'
    return _toolchain(root, BUN, gates)


def detect_deno(root: Path) -> Toolchain:
    """Detect a project of Deno, which also runs the scripts of a `package.json`."""
    own = DENO_RULES(root)
    return _toolchain(root, DENO, own.gates | _gates(root, DENO)) if belongs_to_deno(root) else own


def belongs_to_deno(root: Path) -> bool:
    """Whether the `package.json` is Deno's. A Node project may have a `deno.json` to publish by."""
    locks = " ".join(lock for it in (NPM, PNPM, YARN, BUN) for lock in it.locks)
    is_nodes = Sign(locks).holds(root) or Sign("package.json", '"packageManager"').holds(root)
    if is_nodes or not Sign(DENO_MANIFESTS).holds(root):
        return False
    uses_deno = Sign("deno.lock").holds(root) or Sign("package.json", r'"deno \w').holds(root)
    return uses_deno or not _gates(root, NPM)


def _toolchain(root: Path, manager: Manager, gates: dict[str, str]) -> Toolchain:
    if any(has_lock(root, lock) for lock in manager.locks):
        install = f"{manager.program} {manager.locked_install}"
        return Toolchain(gates, install, install)
    return Toolchain(gates, f"{manager.program} {manager.loose_install}" if gates else None)


def _manager(root: Path) -> Manager | None:
    """Return the project's package manager, or None if it is one that we do not know."""
    declared = str(read_json(root / "package.json").get("packageManager", ""))
    name, _, version = declared.partition("@")
    signs = {
        "pnpm": (*PNPM.locks, "pnpm-workspace.yaml"),
        "yarn": (*YARN.locks, ".yarnrc.yml"),
        "npm": NPM.locks,
        "bun": BUN.locks,
    }
    evident = (name for name, files in signs.items() if any((root / f).is_file() for f in files))
    name = name or next(evident, "npm")
    if name != "yarn":
        return {"npm": NPM, "pnpm": PNPM, "bun": BUN}.get(name)
    if version:
        return YARN if version.startswith("1.") else BERRY
    modern = (root / ".yarnrc.yml").is_file() or "__metadata:" in read_text(root / "yarn.lock")
    return BERRY if modern else YARN


def _gates(root: Path, manager: Manager) -> dict[str, str]:
    """Use the root's script for each gate, or else that of each workspace member that has one."""
    folders = members(root)
    # Members see each other's types and code through what the build writes.
    names = sorted(SCRIPTS, key=lambda name: name != "build") if folders else list(SCRIPTS)
    commands = {
        name: _command(root, name, manager)
        or chain(
            within(folder, command)
            for folder in folders
            if (command := _command(root / folder, name, manager))
        )
        for name in names
    }
    return {name: command for name, command in commands.items() if command}


def _command(package: Path, gate: str, manager: Manager) -> str | None:
    manifest = package / "package.json"
    scripts = table(manifest, read_json(manifest), "scripts")
    usable = (name for name in SCRIPTS[gate] if not NO_GATE.search(str(scripts.get(name, ""))))
    return next((f"{manager.program} {manager.run} {name}" for name in usable), None)
