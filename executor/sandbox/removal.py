"""Delete an agent's files whatever their permissions, which `git worktree remove` often cannot."""

import os
import shutil
import stat
from pathlib import Path


def remove(path: Path) -> None:
    """Delete a file, a link or a whole folder. Links are never followed."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        unlock(path)
        shutil.rmtree(path)


def unlock(folder: Path) -> None:
    """Restore our permissions on this folder and every folder below it."""
    grant(folder, stat.S_IRWXU)
    with os.scandir(folder) as entries:
        below = [Path(entry) for entry in entries if entry.is_dir(follow_symlinks=False)]
    for subfolder in below:
        unlock(subfolder)


def grant(path: Path, rights: int) -> None:
    mode = path.lstat().st_mode
    if mode & rights != rights and not stat.S_ISLNK(mode):
        path.chmod(mode | rights)
