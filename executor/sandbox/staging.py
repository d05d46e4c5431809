"""Work out which of a sandbox's files belong to the agent's change, and stage them."""

import os
import shutil
import stat
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from executor import trees
from executor.configuration.junit_files import junit_files, junit_names
from executor.project import Project
from executor.sandbox import git_crypt, storing
from executor.sandbox.artefacts import INSTALLED, is_within
from executor.sandbox.build_output import build_output
from executor.sandbox.git_settings import sandbox_git
from executor.sandbox.index_edits import IndexEdits, index_edits
from executor.sandbox.index_time import without_rereading
from executor.sandbox.locations import tracker_in_the_tree
from executor.sandbox.record import Record, record_file
from executor.sandbox.removal import grant, remove
from executor.sandbox.submodules import SUBMODULE_MODE, Submodule
from storage.errors import GitError
from storage.git import Git
from storage.terminal import bulleted
from storage.workspace import FOLDER

# To see whether a submodule is dirty, git would run inside it, with an agent's settings.
PINS_ONLY = "--ignore-submodules=dirty"
# `git check-ignore` fails if it inherits one of these.
NO_PATHSPEC_MAGIC = {f"GIT_{it}_PATHSPECS": "0" for it in ("LITERAL", "GLOB", "NOGLOB", "ICASE")}
MOST_LISTED = 20


@dataclass(frozen=True)
class Staged:
    tree: str
    refused: storing.Refusals
    ignored: list[str]  # new files that only the user's own ignore rules keep out
    built: Sequence[str] = ()  # places whose new files were taken for a build's output

    @property
    def refusals(self) -> str:
        return bulleted([f"{path}: {why}" for path, why in self.refused.items()], MOST_LISTED)


class Staging:
    """Stages the change in a copy of `git`'s index, which is the last checkout's."""

    def __init__(
        self, project: Project, record: Record, git: Git, submodules: list[Submodule]
    ) -> None:
        self._project, self._record = project, record
        self._path, self._submodules = record.worktree, submodules
        self._tracker = {FOLDER, *tracker_in_the_tree(project)}
        self._index = record_file(project, record.name, ".staged")
        self._git, self._copy = git, git.with_env(GIT_INDEX_FILE=str(self._index))
        # The user's own ignore rules and clean filters apply, as they would to a commit of theirs.
        self._as_user = sandbox_git(project, record, self._path, project.git_dir, self._index)

    def stage(self, only_adding: Collection[str] | None) -> Staged:
        remove(self._index.with_suffix(".staged.lock"))
        shutil.copy2(self._git.env["GIT_INDEX_FILE"], self._index)
        asked = index_edits(self._project, self._record, self._as_user)
        with without_rereading(self._copy):
            return self._stage(asked, only_adding)

    def _stage(self, asked: IndexEdits, only_adding: Collection[str] | None) -> Staged:
        changed, gone = self._tracked_changes()
        for path in self._files_among(asked.executable):
            grant(self._path / path, stat.S_IXUSR)
        untracked = self._files_among(asked.untracked)
        restaged = self._files_among(asked.restaged.difference(changed))
        self._forget([*gone, *untracked])
        new, ignored, built = self._new_files(self._files_among(asked.forced))
        present = sorted({*changed, *restaged} - untracked)
        present += (path for path in new if only_adding is None or path in only_adding)
        refused = storing.oversize(self._git, present, self._project.settings.guard)
        refused |= git_crypt.exposed(self._project, self._as_user, present, gone)
        self._forget(restaged.difference(refused))  # or git would not read an untouched file again
        refused |= storing.store(self._as_user, [path for path in present if path not in refused])
        # Git reads again each file that is as new as the index, but this index has no further use.
        os.utime(self._index, (0, 0))
        return Staged(self._as_user("write-tree"), refused, ignored, built)

    def _forget(self, paths: Collection[str]) -> None:
        if paths:
            self._as_user("update-index", "--force-remove", "-z", "--stdin", stdin="\0".join(paths))

    def _tracked_changes(self) -> tuple[list[str], list[str]]:
        """Return the tracked paths that changed, and those with nothing left for git to store."""
        changed: list[str] = []
        gone: list[str] = []
        for path, mode, *_ in trees.differences(self._copy, "diff-files", PINS_ONLY):
            if is_within(path, self._tracker):
                continue
            file = self._path / path
            is_submodule = mode == SUBMODULE_MODE and os.path.isdir(file)
            if not (self._is_file(path) or (is_submodule and file.resolve() == file)):
                gone.append(path)
            elif not is_submodule or file.is_symlink() or self._adopts_pin(path):
                changed.append(path)
        return changed, gone

    def _new_files(self, forced: set[str]) -> tuple[list[str], list[str], list[str]]:
        """Return the new files to stage, then `Staged.ignored` and `Staged.built`."""
        never = {*(path.rstrip("/") for path in self._record.artefacts), *self._tracker}
        never |= self._test_reports()
        listed = self._as_user.entries("ls-files", "--others", "--exclude-per-directory=.gitignore")
        listed = [path for path in listed if path not in forced and not is_within(path, never)]
        built = self._build_output(listed)
        found = {path for path in listed if not is_within(path, built)}
        ignored = self._ignored_by_the_user(found)
        if nested := [path for path in found - ignored if path.endswith("/")]:
            for repository in nested:  # git would skip its files
                remove(self._path / repository / ".git")
            return self._new_files(forced)
        new = (found - ignored) | {path for path in forced if not is_within(path, never)}
        ignored, built = (set(filter(_may_be_work, it)) for it in (ignored, built))
        return sorted(new), sorted(ignored), sorted(built)

    def _test_reports(self) -> set[str]:
        """Return the gates' JUnit files, which an agent leaves behind when it runs a gate."""
        gates = self._project.settings.gates or ()
        found = (junit_files(self._path / gate.cwd, junit_names(gate)) for gate in gates)
        return {os.path.relpath(file, self._path) for files in found for file in files}

    def _build_output(self, untracked: list[str]) -> set[str]:
        """Return the places that builds write, but for those where the project tracks files."""
        if not (places := set(build_output(self._path, untracked))):
            return places
        tracked = self._git.entries("ls-files")
        return places - {str(it) for path in tracked for it in PurePosixPath(path).parents}

    def _ignored_by_the_user(self, paths: set[str]) -> set[str]:
        if not paths:
            return set()
        # They are read as pathspecs: `./` keeps a leading colon from being taken for magic.
        asked = {f"./{path.rstrip('/')}": path for path in sorted(paths)}
        git = self._as_user.with_env(**NO_PATHSPEC_MAGIC)
        done = git.attempt("check-ignore", "--no-index", "-z", "--stdin", stdin="\0".join(asked))
        if done.status not in (0, 1):  # 1: none is ignored
            raise GitError(f"`git check-ignore` failed: {done.error}")
        return {asked[name] for name in done.output.split("\0") if name}

    def _files_among(self, paths: set[str]) -> set[str]:
        return {
            path for path in paths if self._is_file(path) and not is_within(path, self._tracker)
        }

    def _is_file(self, path: str) -> bool:
        """Whether the path is a file or link in the worktree itself, and not behind a link."""
        file = self._path / path
        is_here = os.path.realpath(file.parent) == str(file.parent)
        is_here &= file.is_relative_to(self._path)  # an agent's index may name any path
        return is_here and (os.path.islink(file) or os.path.isfile(file))

    def _adopts_pin(self, path: str) -> bool:
        return any(
            it.path == path and it.exists and it.adopt_moved_pin() for it in self._submodules
        )


def _may_be_work(path: str) -> bool:
    """Whether the path may be an agent's work, and not an editor's or a tool's file."""
    return not any(
        part[:1] == "." or part in ("__pycache__", *INSTALLED) for part in path.split("/")
    )
