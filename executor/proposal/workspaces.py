"""Tell how a project belongs to the one around it.

A module is built and tested by the outer project's commands. A member is only installed by them.
"""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from posixpath import basename

from executor.gates.detect import node_workspaces
from executor.gates.detect.files import read_text
from executor.proposal import languages
from executor.proposal.checkout import Checkout, is_within, upwards
from executor.proposal.project import Project


def is_module(checkout: Checkout, project: Project, outer: Project) -> bool:
    def text(it: Project, name: str) -> str:
        return read_text(checkout.root / it.folder / name)

    name = basename(project.folder)
    match project.found.name:
        case "rust":
            workspace = text(outer, "Cargo.toml")
            is_excluded = re.search(rf"(?m)^exclude *= *\[[^\]]*\b{re.escape(name)}\b", workspace)
            is_apart = is_excluded or "[workspace" in text(project, "Cargo.toml")
            return "[workspace" in workspace and not is_apart
        case "go":
            return name in text(outer, "go.work")
        case "maven":
            above = (checkout.root / it / "pom.xml" for it in upwards(project.folder)[1:])
            return any(re.search(rf"{re.escape(name)}/?</module>", read_text(it)) for it in above)
        case "gradle" if any(it.startswith("settings") for it in project.found.manifests):
            return name == "buildSrc" or name in text(outer, outer.found.manifests[-1])
        case "elixir":
            return "apps_path" in text(outer, "mix.exs")
    return project.found.nests


def is_member(checkout: Checkout, project: Project, outer: Project) -> bool:
    root, own = checkout.root / outer.folder, checkout.root / project.folder
    if project.language == languages.JAVASCRIPT:
        return own in _node_members(checkout, outer.folder)
    is_uv = "tool.uv.workspace" in read_text(root / "pyproject.toml")
    return is_uv and project.language == languages.PYTHON and not (own / "uv.lock").exists()


def share_out(checkout: Checkout, project: Project) -> None:
    """Give each kind of gate to a workspace or to its members, never to both."""
    gates = project.found.gates
    if project.language == languages.JAVASCRIPT:
        gates = {kind: run for kind, run in gates.items() if not run.startswith("(cd ")}
    elif project.members and not any(_own_tests(checkout, project)):
        gates = {kind: run for kind, run in gates.items() if kind != "test"}
    project.found = replace(project.found, gates=gates)
    for member in project.members:
        left = {
            kind: re.sub(r"^npm\b", project.found.program, run)  # only the top has the lock file
            for kind, run in member.found.gates.items()
            if kind not in gates
        }
        member.found = replace(member.found, gates=left)


def _own_tests(checkout: Checkout, project: Project) -> list[str]:
    tests = (it for it in checkout.files if re.search(r"(^|/)test_[^/]*\.py$", it))
    outside = (it for it in tests if not any(is_within(it, m.folder) for m in project.members))
    return [path for path in outside if is_within(path, project.folder)]


@lru_cache(maxsize=1)  # it is asked for each member in turn
def _node_members(checkout: Checkout, top: str) -> list[Path]:
    root = checkout.root / top
    return [root / folder for folder in node_workspaces.members(root)]
