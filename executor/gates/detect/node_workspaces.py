"""List the members of an npm, pnpm or yarn workspace."""

import re
from collections.abc import Iterator
from pathlib import Path

from executor.gates.detect.files import own_files, read_json, read_text, table, unreadable

PNPM_PACKAGES = re.compile(r"^packages:(.*(?:\n(?:[\s#-].*)?$)*)", re.MULTILINE)
PNPM_PATTERN = re.compile(r"""(?:^\s*-|[\[,])\s*["']?([^\s"',\]#]+)""", re.MULTILINE)


def members(root: Path) -> list[str]:
    """Return the members' folders, each after the members that it depends on."""
    patterns = _patterns(root)
    if not patterns:
        return []
    folders = {manifest.parent for manifest in own_files(root, "package.json")} - {root}
    wanted = {path for p in patterns if not p.startswith("!") for path in _expand(root, p)}
    unwanted = {path for p in patterns if p.startswith("!") for path in _expand(root, p[1:])}
    ordered = _dependencies_first(sorted(folders & wanted - unwanted))
    return [folder.relative_to(root).as_posix() for folder in ordered]


def _patterns(root: Path) -> list[str]:
    if listed := PNPM_PACKAGES.search(read_text(root / "pnpm-workspace.yaml")):
        return PNPM_PATTERN.findall(re.sub(r"#.*", "", listed[1]))
    workspaces = read_json(root / "package.json").get("workspaces")
    if isinstance(workspaces, dict):
        workspaces = workspaces.get("packages")
    return [str(pattern) for pattern in workspaces] if isinstance(workspaces, list) else []


def _expand(root: Path, pattern: str) -> list[Path]:
    try:
        return [manifest.parent for manifest in root.glob(f"./{pattern}/package.json")]
    except ValueError as error:
        raise unreadable(root / "package.json", f"workspace `{pattern}`: {error}") from error


def _dependencies_first(folders: list[Path]) -> Iterator[Path]:
    """Sort by depth-first search, which puts up with the cycles that workspaces allow."""
    manifests = {folder: read_json(folder / "package.json") for folder in folders}
    by_name = {str(manifest.get("name")): folder for folder, manifest in manifests.items()}
    seen: set[Path] = set()

    def visit(folder: Path) -> Iterator[Path]:
        if folder in seen:
            return
        seen.add(folder)
        for kind in ("dependencies", "devDependencies"):
            for name in table(folder / "package.json", manifests[folder], kind):
                if name in by_name:
                    yield from visit(by_name[name])
        yield folder

    for folder in folders:
        yield from visit(folder)
