"""What one run of one tool found."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath


@dataclass(frozen=True)
class Finding:
    rule: str  # or the name of a test
    file: str  # or the name of a suite
    message: str
    line: int | None = None
    is_severe: bool = False
    former_file: str = ""  # what earlier versions took for `file`, and so filed it under


@dataclass(frozen=True)
class Scan:
    tool: str
    findings: list[Finding]
    passed: frozenset[tuple[str, str]] | None = None  # only for tests: each one's file and name
    is_complete: bool = True  # False if the tool says that it broke off
    category: str = ""  # tells apart one tool's analyses, such as CodeQL's of each language


def in_repository(path: str, root: Path) -> str:
    place = PurePosixPath(path.replace("\\", "/"))
    return str(place.relative_to(root) if place.is_relative_to(root) else place)
