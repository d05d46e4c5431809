"""Read the checks that a pull request must pass from a project's CI files, running nothing."""

from pathlib import Path

from executor.gates.ci.model import KINDS, Check, Ci, Install, Kind, Service, Unused

__all__ = ["KINDS", "Check", "Ci", "Install", "Kind", "Service", "Unused", "read_ci"]


def read_ci(root: Path) -> Ci:
    """Return what the CI of the repository at `root` checks. An unreadable file is in `unused`."""
    return Ci()
