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


def write_afresh(file: Path, content: bytes) -> None:
    """Write a new file in place of whatever a command left there, such as a link or a pipe."""
    remove(file)
    with file.open("xb") as new:
        new.write(content)


def unlock(folder: Path) -> None:
    """Restore our permissions on this folder and those below, and remove pipes that git would read.

    Git waits for ever on a `.gitignore`, or a nested repository's `HEAD`, that is a pipe.
    """
    grant(folder, stat.S_IRWXU)
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            unlock(Path(entry))
        elif "/.git" in entry.path and stat.S_ISFIFO(entry.stat(follow_symlinks=False).st_mode):
            os.unlink(entry)


def grant(path: Path, rights: int) -> None:
    mode = path.lstat().st_mode
    if mode & rights != rights and not stat.S_ISLNK(mode):
        path.chmod(mode | rights)
