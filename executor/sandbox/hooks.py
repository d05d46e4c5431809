"""Find a repository's commit hooks, and warn of those that will not run in a sandbox."""

import os
from dataclasses import dataclass
from pathlib import Path

from executor.project.repository import Repository
from executor.sandbox.copying import files_to_copy

PRE_COMMIT, COMMIT_MSG = "pre-commit", "commit-msg"


@dataclass(frozen=True)
class Hooks:
    folder: Path  # a relative one counts from the top of whichever worktree commits

    def present(self, worktree: Path) -> list[str]:
        files = (worktree / self.folder / name for name in (PRE_COMMIT, COMMIT_MSG))
        return [file.name for file in files if file.is_file() and os.access(file, os.X_OK)]

    def among(self, paths: list[str]) -> list[str]:
        return [path for path in paths if Path(path).is_relative_to(self.folder)]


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
        f'it. Commit it, or add "{hooks.folder}" to `copy` under [sandbox] in vc.toml.'
        for hook in (hooks.folder / name for name in names)
        if {str(path) for path in (hook, *hook.parents)}.isdisjoint(provided)
    ]
