"""Read the checks that a pull request must pass from a project's CI files, running nothing."""

from pathlib import Path

from executor.gates.ci import github, gitlab, offered
from executor.gates.ci.model import KINDS, Check, Ci, Install, Kind, Service, Unused
from executor.gates.ci.selection import Selection

__all__ = ["KINDS", "Check", "Ci", "Install", "Kind", "Service", "Unused", "read_ci"]

OTHER_SYSTEMS = (
    ".buildkite",
    ".circleci",
    ".cirrus.yml",
    ".drone.yml",
    ".forgejo/workflows",
    ".gitea/workflows",
    ".travis.yml",
    ".woodpecker",
    ".woodpecker.yml",
    "Jenkinsfile",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
)


def read_ci(root: Path) -> Ci:
    """Return what the CI of the repository at `root` checks. An unreadable file is in `unused`."""
    chosen = Selection(root)
    chosen.add(github.read(root))
    chosen.add(gitlab.read(root), fill_gaps=bool(chosen.checks))
    chosen.add(
        Unused(file, "the file", "vc does not read this kind of CI", is_check=True)
        for file in OTHER_SYSTEMS
        if (root / file).exists()
    )
    from_pipeline = bool(chosen.checks)
    chosen.add(offered.read(root, beside_pipeline=from_pipeline), fill_gaps=True)
    return Ci(
        tuple(chosen.checks),
        tuple(chosen.installs),
        tuple(dict.fromkeys(chosen.unused)),
        tuple({(each.name, each.source): each for each in chosen.services}.values()),
        from_pipeline,
    )
