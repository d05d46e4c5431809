"""Work out a project's gates and set-up from its files, running nothing.

A wrongly detected gate makes the baseline red, so each one needs evidence that the project uses it.
"""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from executor.gates.detect import go, make, node, python, rust
from executor.gates.detect.catalogue import KNOWN, MANIFESTS
from executor.gates.detect.toolchain import Toolchain, chain

__all__ = ["Toolchain", "detect", "is_dependency_file"]

ECOSYSTEMS = {"python": python.detect, "node": node.detect, "go": go.detect, "rust": rust.detect}
PART_FOLDERS = ("backend", "server", "api", "frontend", "client", "web", "ui")
DEPENDENCY_FILES = (
    *python.DEPENDENCY_FILES,
    *node.DEPENDENCY_FILES,
    *go.DEPENDENCY_FILES,
    *rust.DEPENDENCY_FILES,
    *(name for name in MANIFESTS if name not in ("manage.py", "CMakeLists.txt")),  # these are code
    *(name for known in KNOWN for name in known.dependencies.split()),
)


def detect(root: Path) -> Toolchain:
    """Return the gates of the project at `root`, and the set-up that they need."""
    parts = dict(_parts(root))
    found = _combine(parts)
    gates = make.prefer_make(root, found.gates)
    if not gates and not parts:
        return python.detect_loose_tests(root)
    return Toolchain(gates, found.setup, found.locked_setup)


def is_dependency_file(path: str) -> bool:
    """Whether this repository path is a manifest or a lock file."""
    return any(PurePosixPath(path).match(pattern) for pattern in DEPENDENCY_FILES)


def _parts(root: Path) -> Iterator[tuple[str, Toolchain]]:
    """Yield each ecosystem's toolchain: from the root, or else from folders such as `frontend`."""
    for ecosystem, detect_in in ECOSYSTEMS.items():
        at_root = detect_in(root)
        if at_root.gates or at_root.setup:
            yield ecosystem, at_root
        if not at_root.gates:
            for folder in PART_FOLDERS:
                if (root / folder).is_dir() and (part := detect_in(root / folder)).gates:
                    yield f"{folder}-{ecosystem}", part.inside(folder)


def _combine(parts: dict[str, Toolchain]) -> Toolchain:
    several = sum(bool(part.gates) for part in parts.values()) > 1
    gates = [
        (f"{label}-{name}" if several else name, command)
        for label, part in parts.items()
        for name, command in part.gates.items()
    ]
    return Toolchain(
        gates=dict(sorted(gates, key=lambda gate: gate[0].endswith("test"))),  # tests go last
        setup=chain(part.setup for part in parts.values()),
        locked_setup=chain(part.locked_setup for part in parts.values()),
    )
