"""Give a sandbox's git the settings of a fresh clone, in place of the user's.

Settings such as `core.autocrlf` and `core.ignoreStat` describe the user's checkout. In a sandbox
they would hide an edit, or show the gates other bytes than a clone gets.
"""

import os
import stat
from collections.abc import Mapping
from pathlib import Path

from executor.project.repository import Repository
from executor.sandbox.filters import filter_variables
from executor.sandbox.outside_git import absolute_search_paths, relocated_filters
from executor.sandbox.record import Record, record_file
from storage.git import Git

DEFAULTS = {
    "autocrlf": "false",
    "safecrlf": "false",
    "eol": "lf",
    "symlinks": "true",
    "ignoreStat": "false",
    "trustctime": "true",
    "checkStat": "default",
    "splitIndex": "false",
    "sparseCheckout": "false",
    "untrackedCache": "false",
    "useReplaceRefs": "false",
}
SETTINGS_FILE = "vc.config"


def sandbox_git(
    project: Repository, record: Record, folder: Path, git_dir: Path, index: Path
) -> Git:
    """Return git for a folder of the sandbox, with an explicit repository and index."""
    core = {f"core.{name}": value for name, value in _core_settings(record).items()}
    git = Git(folder, filter_variables(project)).with_env(
        GIT_DIR=str(git_dir), GIT_WORK_TREE=str(folder), GIT_INDEX_FILE=str(index)
    )
    if not record.is_strict:
        return git.with_env(**_as_variables(core))
    filters = relocated_filters(project, record, git)
    return git.with_env(**_as_variables(core | filters), **absolute_search_paths())


def without_personal_attributes(project: Repository, record: Record, git: Git) -> Git:
    """Return the same git, but reading only the `.gitattributes` files that are committed."""
    settings = f"{git.env['GIT_CONFIG_PARAMETERS']} 'core.attributesFile'='{os.devnull}'"
    git = git.with_env(GIT_CONFIG_PARAMETERS=settings, GIT_ATTR_NOSYSTEM="1")
    if not (project.git_dir / "info/attributes").exists():
        return git
    # No setting turns that file off, so git is shown a repository of links that lacks `info`.
    view = record_file(project, record.name, ".git")
    view.mkdir(exist_ok=True)
    for name in {*os.listdir(project.git_dir)} - {"info", "HEAD", *os.listdir(view)}:
        # Relative, so that the work can still be saved after the project has moved.
        (view / name).symlink_to(os.path.relpath(project.git_dir / name, view))
    if not (view / "HEAD").exists():  # git refuses one that is a link
        (view / "HEAD").write_bytes((project.git_dir / "HEAD").read_bytes())
    return git.with_env(GIT_DIR=str(view))


def write_for_commands(record: Record, git_dir: Path) -> None:
    """Store the settings for the git that agents and gates run. `git_dir` is the worktree's."""
    lines = [f"{name} = {value}\n" for name, value in _core_settings(record).items()]
    (git_dir / SETTINGS_FILE).write_text("".join(["[core]\n", *lines]))


def variables_for_commands(record: Record, git_dir: Path) -> dict[str, str]:
    """Return variables that apply the settings to the worktree, not to a test's own repository."""
    condition = f"includeIf.gitdir:**/worktrees/{record.worktree_name}.path"
    return _as_variables({condition: str(git_dir / SETTINGS_FILE)})


def _core_settings(record: Record) -> dict[str, str]:
    """Return the `core.*` settings. Two depend on the sandbox's own file system."""
    keeps_modes = not os.stat(record.folder).st_mode & stat.S_IWOTH  # we made it private
    ignores_case = os.path.exists(record.worktree.with_name(record.worktree_name.upper()))
    return DEFAULTS | {"fileMode": str(keeps_modes), "ignoreCase": str(ignores_case)}


def _as_variables(settings: Mapping[str, str]) -> dict[str, str]:
    """Encode settings as `git -c` does. Codex would drop `GIT_CONFIG_KEY_0` as a secret."""

    def quoted(text: str) -> str:
        return "'" + text.replace("'", r"'\''") + "'"

    pairs = (f"{quoted(name)}={quoted(value)}" for name, value in settings.items())
    return {"GIT_CONFIG_PARAMETERS": " ".join(pairs)}
