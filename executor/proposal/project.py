"""A project: one toolchain in one folder."""

from dataclasses import dataclass, field
from functools import cached_property
from posixpath import join, normpath

from executor.gates.detect.catalogue import Found
from executor.proposal import languages
from executor.proposal.checkout import is_within, upwards


@dataclass(eq=False)
class Project:
    folder: str
    found: Found
    workspace: "Project | None" = None  # the project whose set-up installs this one
    members: list["Project"] = field(default_factory=list, repr=False)

    @cached_property
    def language(self) -> languages.Language | None:
        return languages.of_toolchain(self.found.name)

    @property
    def manifest(self) -> str:
        return normpath(join(self.folder, self.found.manifests[0]))


def owner(
    projects: list[Project], path: str, language: languages.Language | None
) -> Project | None:
    """Return the innermost project of this language that holds the path."""
    around = (it for it in projects if it.language == language and is_within(path, it.folder))
    return max(around, key=lambda it: len(upwards(it.folder)), default=None)
