"""Find files that do not belong in a commit."""

import posixpath
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from executor.configuration.settings import MEGABYTE
from executor.landing.guard.change import Change, Finding
from executor.sandbox.artefacts import INSTALLED

QUOTABLE_BYTES = range(16, 64_000)  # anything shorter could turn up in a file by chance


def junk_files(change: Change, max_file_mb: float) -> list[Finding]:
    """Find installed packages, links to them or out of the repository, and oversized files."""
    if installed := _installed(change.written):
        installed -= _installed(change.old.files)
    findings = [Finding(path, "is made by set-up") for path in sorted(installed)]
    limit = max_file_mb * MEGABYTE
    for path, file in change.written.items():
        if installed.intersection(map(str, (path, *PurePosixPath(path).parents))):
            continue
        if file.is_link and (fault := _fault_of_link(path, change.new.text(path))):
            findings.append(Finding(path, fault))
        elif change.sizes[file.blob] > limit and not _was_large(change, path, limit):
            megabytes = change.sizes[file.blob] / MEGABYTE
            size = f"is {megabytes:.1f} MB, over the limit of {max_file_mb:g} MB"
            findings.append(Finding(path, size))
    return findings


def copied_secrets(change: Change, copied: Sequence[str]) -> list[Finding]:
    """Find files that equal, or quote in full, one of the checkout's `copied` files."""
    root = Path(change.git.folder)
    sizes = {name: (root / name).stat().st_size for name in copied if (root / name).is_file()}
    if not sizes:
        return []
    written_sizes = set(change.sizes.values())
    found = {}
    for name, size in sizes.items():
        if not size or not (size in written_sizes or size in QUOTABLE_BYTES):
            continue
        blob = change.git("hash-object", "--no-filters", "--", name)
        if blob in change.old.blobs:  # `.env` may be `.env.example`
            continue
        copies = [path for path, file in change.written.items() if file.blob == blob]
        quoting = _newly_quoting(change, root / name) if size in QUOTABLE_BYTES else []
        for path in copies + quoting:
            found[path] = f"holds a copy of {name}, which is private"
    return [Finding(*finding) for finding in found.items()]


def _newly_quoting(change: Change, file: Path) -> list[str]:
    secret = file.read_text("utf-8-sig", errors="surrogateescape").strip()
    if len(secret) not in QUOTABLE_BYTES:
        return []
    quoting = [path for path, text in change.new.texts(change.written).items() if secret in text]
    return [path for path, text in change.old.texts(quoting).items() if secret not in text]


def _installed(paths: Iterable[str]) -> set[str]:
    """Return the folders of installed packages, and links that have such a folder's name."""
    found = set()
    for path in paths:
        parts = path.split("/")
        if names := INSTALLED.intersection(parts):
            found.add("/".join(parts[: min(map(parts.index, names)) + 1]))
        elif parts[-1] == "pyvenv.cfg":
            found.add(posixpath.dirname(path) or path)
    return found


def _fault_of_link(path: str, target: str) -> str | None:
    parts = posixpath.normpath(posixpath.join(posixpath.dirname(path), target)).split("/")
    if parts[0] in ("", ".."):
        return "is a link out of the repository"
    return "is a link to what set-up makes" if INSTALLED.intersection(parts) else None


def _was_large(change: Change, path: str, limit: float) -> bool:
    """Return whether the file was already large, in which case it may be moved or edited."""
    old, blob = change.old.files, change.written[path].blob
    moved = blob in change.old.blobs
    return moved or (path in old and change.sizes_of([old[path]])[old[path].blob] > limit)
