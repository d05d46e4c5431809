"""Find which folder of which checkout a command is about, and the `vc.toml` that governs it."""

import filecmp
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from executor.configuration.load import FILE_NAME, load_files
from executor.configuration.settings import Settings
from executor.errors import UsageError
from storage import workspace
from storage.errors import NoTracker
from storage.files import content_of
from storage.git import Git
from storage.model import Json
from storage.workspace import FOLDER, checkouts


class Layout(NamedTuple):
    root: Path
    folder: str  # the one that has the tracker, counted from the top of a checkout
    files: dict[str, Path]  # each vc.toml in force, by its folder, the top one first
    warnings: tuple[str, ...]

    def settings(self, flags: Json | None = None) -> Settings:
        return load_files(self.files, flags)


def find_root(start: Path = Path()) -> Path:
    """Return the main checkout of the repository that contains `start`."""
    checkout = workspace.enclosing_checkout(workspace.out_of_bare_directory(str(start)))
    if checkout is None:
        raise UsageError(
            f"{start.resolve()} is not in a git repository. Go to one, or make one with `git init`."
        )
    return Path(workspace.main_checkout(checkout))


def find_layout(start: Path = Path()) -> Layout:
    root = find_root(start)
    checkout, folder = _place_of_tracker(root, start)
    files = {}
    for it in (".", folder):
        # The tracker's own checkout stands in for a worktree that lacks the file.
        if found := next(
            filter(Path.exists, (top / it / FILE_NAME for top in (root, checkout))), None
        ):
            files[it] = found
    return Layout(root, folder, files, tuple(_warnings(start, files)))


def folder_to_initialise(start: Path = Path()) -> Path:
    """Return the folder whose vc.toml `vc init` keeps, or else writes.

    A tracker with issues keeps the file that governs it: a nearer one would change its gates.
    """
    layout = find_layout(start)
    checkout, folder = _place_of_tracker(layout.root, start)
    if file := layout.files.get(folder):
        return file.parent
    if layout.files and content_of(workspace.workspace_to_create(str(start)).issue_file):
        return layout.files["."].parent
    return checkout / folder


def _place_of_tracker(root: Path, start: Path) -> tuple[Path, str]:
    """Return the checkout that has or will have the tracker, and its folder there.

    A tracker that is kept outside the repository's files serves the whole of `root`.
    """
    try:
        tracker = workspace.workspace_to_create(str(start))
    except NoTracker:  # a command that needs the tracker says why it cannot be used
        return root, "."
    checkout, common = (
        workspace.enclosing_checkout(tracker.root),
        checkouts.common_git_dir(str(root)),
    )
    if not checkout or os.path.basename(tracker.folder) != FOLDER:
        return root, "."
    if checkouts.common_git_dir(checkout) != common or Path(tracker.root).is_relative_to(common):
        return root, "."
    return Path(checkout), os.path.relpath(tracker.root, checkout)


def with_files(folder: Path) -> Path:
    """Return the folder or, if it holds a bare repository and no files, the first worktree."""
    git_dir = checkouts.git_dir(str(folder))
    worktrees = checkouts.worktrees(git_dir) if checkouts.is_bare(git_dir) else []
    return Path(worktrees[0]) if worktrees else folder


def no_tracker(root: Path) -> UsageError:
    """Return the error for a place that no tracker serves, which names any that is elsewhere."""
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", f"*/{FOLDER}/*")
    paths = filter(None, Git(root).attempt(*listing).output.split("\0"))
    if folders := sorted({str(root / path.partition(f"/{FOLDER}/")[0]) for path in paths}):
        return UsageError(
            f"This folder has no tracker. Go to one that has: {', '.join(folders)}. "
            "Or make one for the whole repository with `vc init`."
        )
    return UsageError("This repository has no tracker yet. Make one with `vc init`.")


def _warnings(start: Path, files: dict[str, Path]) -> Iterator[str]:
    """Name the nearest vc.toml, unless it is in force or a copy of one that is."""
    if not (folder := workspace.folder_with_settings(str(start))):
        return
    nearest = Path(folder, FILE_NAME)
    if not any(filecmp.cmp(nearest, file, shallow=False) for file in files.values()):
        in_force = " and ".join(map(str, files.values())) or "the defaults"
        yield (
            f"{nearest} is not read, since the tracker is not beside it. The settings come from "
            f"{in_force}."
        )
