"""Read the checks that a pull request must pass from a project's CI files, running nothing."""

from pathlib import Path

from executor.gates.ci import github, gitlab, offered
from executor.gates.ci.model import KINDS, Check, Ci, Install, Kind, Service, Unused
from executor.gates.ci.selection import Selection

__all__ = ["KINDS", "Check", "Ci", "Install", "Kind", "Service", "Unused", "read_ci"]


def read_ci(root: Path) -> Ci:
    """Return what the CI of the repository at `root` checks. An unreadable file is in `unused`."""
    chosen = Selection(root)
    chosen.add(github.read(root))
    chosen.add(gitlab.read(root), fill_gaps=bool(chosen.checks))
    from_pipeline = bool(chosen.checks)
    chosen.add(offered.read(root, beside_pipeline=from_pipeline), fill_gaps=True)
    return Ci(
        tuple(chosen.checks),
        tuple(chosen.installs),
        tuple(dict.fromkeys(chosen.unused)),
        tuple({(each.name, each.source): each for each in chosen.services}.values()),
        from_pipeline,
    )
