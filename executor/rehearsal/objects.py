"""Copy a commit into another repository: with its history, and with nothing that came later."""

import shutil
from pathlib import Path

from executor.sandbox.submodule_sources import declared_in, in_repository
from executor.sandbox.submodules import SUBMODULE_MODE
from storage.git import Git
from storage.workspace import common_git_dir

# A commit that no ref names needs version 2. A reflog would record where it came from.
_FETCH = (
    *("-c", "protocol.version=2", "-c", "protocol.file.allow=always"),
    *("-c", "core.logAllRefUpdates=false", "fetch", "--quiet", "--update-shallow"),
    *("--update-head-ok", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"),
)
_LFS_POINTER = "^oid sha256:[0-9a-f]{64}$"


def init_like(source: Path, folder: Path, *options: str) -> None:
    """Make an empty repository that can hold the objects of the git directory `source`."""
    git = in_repository(source)
    hashing = f"--object-format={git('rev-parse', '--show-object-format')}"
    Git(source)("init", "--quiet", "--template=", hashing, *options, str(folder))


def copy_commit(source: Path, git_dir: Path, commit: str, ref: str, checkout: Path) -> None:
    """Copy it between git directories, with the tags on its history, its LFS files and submodules.

    `checkout` is the source's, where a submodule may have a repository of its own.
    """
    in_repository(git_dir)(*_FETCH, str(source), f"{commit}:{ref}")
    _copy_lfs_files(source, git_dir, commit)
    for path, declared in declared_in(source, commit).items():
        entry = in_repository(source)("ls-tree", "--full-tree", commit, "--", path).split()
        if entry[:1] != [SUBMODULE_MODE] or ".." in declared.users_copy.parts:
            continue
        pin, name = entry[2], declared.users_copy.relative_to(source / "modules")
        copies = [declared.users_copy]
        if (checkout / path / ".git").exists():
            copies.append(Path(common_git_dir(str(checkout / path))))
        if held := next((it for it in copies if in_repository(it).resolve(pin)), None):
            module = git_dir / "modules" / name
            init_like(held, module, "--bare")
            copy_commit(held, module, pin, f"refs/heads/{pin}-pinned", checkout / path)
        else:  # a sandbox fetches it, but has no `origin` to resolve a relative URL against
            in_repository(git_dir)("config", f"submodule.{name}.url", declared.url)


def _copy_lfs_files(source: Path, git_dir: Path, commit: str) -> None:
    if not (source / "lfs/objects").is_dir():
        return
    pointers = in_repository(source).attempt("grep", "-hIE", "--no-color", _LFS_POINTER, commit)
    for digest in {line[-64:] for line in pointers.output.splitlines()}:
        file = Path("lfs/objects", digest[:2], digest[2:4], digest)
        if (source / file).is_file():
            (git_dir / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / file, git_dir / file)
