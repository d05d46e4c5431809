"""Find a repository's commit hooks, and warn of those that will not run in a sandbox."""

import os
from dataclasses import dataclass
from pathlib import Path

from executor.project.repository import Repository
from executor.sandbox.copying import files_to_copy

PRE_COMMIT, PREPARE_MSG, COMMIT_MSG = "pre-commit", "prepare-commit-msg", "commit-msg"
IN_ORDER = (PRE_COMMIT, PREPARE_MSG, COMMIT_MSG)
OR_SKIP = "or set `commit_hooks = false` in vc.toml"


@dataclass(frozen=True)
class Hooks:
    folder: Path  # a relative one counts from the top of whichever worktree commits

    @property
    def generated(self) -> Path | None:
        """The ignored folder of scripts that husky generates to call the project's, if any."""
        if self.folder.is_absolute():
            return None
        if self.folder.name == "_" and self.folder.parent.name:  # version 9 points git at it
            return self.folder
        return self.folder / "_" if self.folder.name == ".husky" else None

    def present(self, worktree: Path) -> list[str]:
        files = (worktree / self.folder / name for name in IN_ORDER)
        names = [file.name for file in files if file.is_file() and os.access(file, os.X_OK)]
        return [name for name in names if (worktree / self.written / name).is_file()]

    def are_in(self, *worktrees: Path) -> bool:
        return any(map(self.present, worktrees))

    def among(self, paths: list[str]) -> list[str]:
        return [path for path in paths if Path(path).is_relative_to(self.written)]

    @property
    def written(self) -> Path:
        """The folder of the hooks that the project wrote."""
        return self.folder.parent if self.folder == self.generated else self.folder


def find_hooks(project: Repository) -> Hooks:
    chosen = project.git.setting("core.hooksPath", "--type=path")
    folder = Path(os.path.normpath(chosen or project.git_dir / "hooks"))
    if folder.parts[:1] in [(".git",), ("..",)]:  # only the user's checkout has these nearby
        folder = (project.root / folder).resolve()
    return Hooks(folder)


def hook_warnings(project: Repository, hooks: Hooks, commit: str) -> list[str]:
    names = hooks.present(project.root)
    if names and not project.settings.commit_hooks:
        return [f"Your commit hooks ({', '.join(names)}) are skipped: `commit_hooks = false`."]
    if not names or hooks.folder.is_absolute():
        return []
    provided = project.git.entries("ls-tree", "-r", "--name-only", commit) + files_to_copy(project)
    return [
        f"The hook {hook} is not committed, so it will not run in a sandbox unless set-up makes "
        f'it. Commit it, or add "{hooks.written}" to `copy` under [sandbox] in vc.toml.'
        for hook in (hooks.written / name for name in names)
        if {str(path) for path in (hook, *hook.parents)}.isdisjoint(provided)
    ]
