"""Turn the changes in a sandbox's worktree into a tree, and save unfinished work under a ref."""

from collections.abc import Collection
from dataclasses import replace

from executor import trees
from executor.sandbox import storing
from executor.sandbox.checkout import Checkout
from executor.sandbox.disk import is_full, remove_large_files
from executor.sandbox.removal import remove, unlock
from executor.sandbox.staging import Staged, Staging
from storage.errors import GitError
from storage.refs import SAVED

IN_A_SUBMODULE = "is inside a submodule, of which a commit holds only the pin"


def saved_ref(name: str) -> str:
    return SAVED + name


class Worktree(Checkout):
    """A sandbox's worktree: a checkout whose changes can be staged and saved."""

    def stage(self, *, only_adding: Collection[str] | None = None) -> Staged:
        """Write the files as a tree, and return it with what had to be left out.

        Artefacts and the tracker never count. With `only_adding`, no other new file does.
        """
        return Staging(self._project, self._record, self._git, self._submodules).stage(only_adding)

    def snapshot(self, *, only_adding: Collection[str] | None = None) -> str:
        """Like `stage`, but return only the tree, and raise if anything had to be left out."""
        staged = self.stage(only_adding=only_adding)
        inside = dict.fromkeys(self.edits_in_submodules(), IN_A_SUBMODULE)
        staged = replace(staged, refused=staged.refused | inside)
        if staged.refused:
            raise GitError(f"Take these changes out of {self.path}:\n{staged.refusals}")
        return staged.tree

    def save(self) -> None:
        """Commit an agent's uncommitted changes to the sandbox's saved ref."""
        start = self._record.editing
        if start is None or not self.exists:
            return
        unlock(self.path)
        self.make_room()
        git, staged, name = self._project.git, self.stage(), self._record.name
        tree = staged.tree
        if tree != trees.tree_of(git, start) and not trees.with_conflict_markers(git, start, tree):
            message = f"Unfinished work of {self.path.name}"
            self.keep(trees.scratch_commit(git, tree, start, message))
        if staged.refused:
            self._project.warn(f"The saved work of {name} lacks:\n{staged.refusals}")

    def make_room(self) -> None:
        """On a full disk, remove the files that are too large to save, so that the rest can be."""
        settings = self._project.settings
        if not (self.exists and is_full(settings, self._project.git_dir)):
            return
        unlock(self.path)
        remove_large_files(settings, self._record.scratch)
        files = (self.path / path for path in (*self._listed("--others"), *self.edited()))
        real = (file for file in files if file.is_file() and file.resolve() == file)
        paths = [str(file.relative_to(self.path)) for file in real]
        for path in storing.oversize(self._git, paths, settings.guard):
            remove(self.path / path)

    def keep(self, commit: str) -> None:
        """Point the sandbox's saved ref at the commit."""
        self._project.git("update-ref", saved_ref(self._record.name), commit)
