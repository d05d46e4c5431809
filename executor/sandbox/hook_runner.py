"""Run the commit hooks in a sandbox, as `git commit -m` would."""

import os
import re
import shlex
from functools import cached_property
from pathlib import Path

from executor.configuration.durations import format_duration
from executor.outcome import Cause, EndRun, interrupted
from executor.process.output import end_of
from executor.sandbox.confinement import level_in_force
from executor.sandbox.copying import copy_in
from executor.sandbox.hooks import COMMIT_MSG, OR_SKIP, PRE_COMMIT, PREPARE_MSG, Hooks
from executor.sandbox.private_git import STORES, with_own_stash
from executor.sandbox.removal import write_afresh
from executor.sandbox.sandbox import Sandbox
from storage.git import NO_HOOKS
from storage.inputs import Limit, read_file
from storage.ledger.landings.commits import issues_named, runs_named

LONGEST_MESSAGE = Limit(1, "Have the commit hooks write a shorter message.")
LONGEST_LISTING = Limit(512, "Have the pre-commit hook stage fewer files.")
MESSAGE_HOOKS = {PREPARE_MSG: '"$message" message', COMMIT_MSG: '"$message"'}  # with arguments
# What a hook prints when it would prompt a person, or read a ticket from the branch's name.
NEEDS_A_PERSON = re.compile(r"/dev/tty|HEAD is not a symbolic ref")
OWN_RECORD = '"$(git rev-parse --absolute-git-dir)"'  # when confined, the command's private copy
PASSED_OVER = f"The {PREPARE_MSG} hook is skipped: it needs a terminal or a branch."


class Rejection(Exception):
    """A hook refuses the commit. The text says which hook, and what it printed."""

    def __init__(self, why: str, *, timed_out: bool = False) -> None:
        super().__init__(why)
        self.timed_out = timed_out


class HookRunner:
    def __init__(self, sandbox: Sandbox, hooks: Hooks) -> None:
        self._sandbox, self._hooks = sandbox, hooks
        self._project, self._worktree = sandbox.project, sandbox.worktree
        self.warning: str | None = None

    @property
    def present(self) -> list[str]:
        return self._hooks.present(self._sandbox.path)

    def stage(self, tree: str, *, on: str) -> None:
        """Make `tree` the staged change, with HEAD at the commit `on`."""
        self._worktree.fill(tree)  # or what set-up changed would pass for a hook's doing
        self._worktree.detach(on)
        # Husky's installer gives up in a confined sandbox, where it cannot write git's settings.
        if (folder := self._hooks.generated) and not (self._sandbox.path / folder).exists():
            scripts = [str(folder / it.name) for it in (self._project.root / folder).glob("*")]
            copy_in(self._project, scripts, self._sandbox.path)

    def judge_files(self, tree: str) -> str:
        """Return the tree after `pre-commit`. Formatters that fail on a change get a second try."""
        if PRE_COMMIT not in self.present:
            return tree
        rejection, formatted = self._format()
        if rejection and formatted != tree:
            rejection, formatted = self._format()
        if rejection:
            raise rejection
        return formatted

    def judge_message(self, message: str) -> str:
        """Return the message as `prepare-commit-msg` and `commit-msg` leave it."""
        edited = message
        for name in MESSAGE_HOOKS:
            if name in self.present:
                edited = self._edit(name, edited)
        if edited == message:
            return message
        strips_comments = self._project.git.setting("commit.cleanup") == "strip"
        options = ["--strip-comments"] if strips_comments else []
        return self._project.git("stripspace", *options, stdin=edited) + "\n"

    def _format(self) -> tuple[Rejection | None, str]:
        """Run `pre-commit`, and stage the tree that it leaves. A new file counts if it added it."""
        staged = self._sandbox.scratch / "staged"
        write_afresh(staged, b"")
        # Confined, the index lasts for one command, so it is listed by the same one.
        listing = shlex.join(["git", *NO_HOOKS, "ls-files", "-z"])
        after = f"{listing} > {shlex.quote(str(staged))}"
        rejection = self._run(PRE_COMMIT, before=self._allow_stashing(), after=after)
        paths = set(self._read(staged, LONGEST_LISTING).split("\0"))
        formatted = self._worktree.stage(only_adding=paths)
        if formatted.refused:
            raise Rejection(f"The pre-commit hook's files cannot land:\n{formatted.refusals}")
        self._worktree.fill(formatted.tree)
        return rejection, formatted.tree

    def _allow_stashing(self) -> str:
        """Return a command that gives a confined hook a stash, without which lint-staged fails."""
        if (level := level_in_force(self._project)) == "none":
            return ":"
        view = self._sandbox.scratch / "repository"
        with_own_stash(self._project.git_dir, view)
        if level == "landlock":  # no mount puts the private stores in place of the real ones
            for name in STORES:
                (view / name).unlink(missing_ok=True)
                (view / name).symlink_to(self._sandbox.record.private_git_dir.with_name(name))
        return f"printf %s {shlex.quote(str(view))} > {OWN_RECORD}/commondir"

    def _edit(self, name: str, message: str) -> str:
        file = self._sandbox.scratch / "message"
        write_afresh(file, os.fsencode(message))
        # `commitlint --edit` looks in git's own place for it, which also lasts for one command.
        ours = shlex.quote(str(file))
        before = f'message={OWN_RECORD}/COMMIT_EDITMSG; cp {ours} "$message"'
        after = f'cp "$message" {ours}'
        if rejection := self._run(name, MESSAGE_HOOKS[name], before=before, after=after):
            # Such a hook only helps a person to write, and `commit-msg` still judges the message.
            if name == PREPARE_MSG and NEEDS_A_PERSON.search(str(rejection)):
                self.warning = PASSED_OVER
                return message
            raise rejection
        edited = self._read(file, LONGEST_MESSAGE)
        if any(named(edited) != named(message) for named in (runs_named, issues_named)):
            why = f"The {name} hook alters the Vc- trailers, by which a landing is recognised."
            raise EndRun(interrupted(Cause.ENVIRONMENT, f"{why} Have it keep them, {OR_SKIP}."))
        return edited

    def _read(self, file: Path, limit: Limit) -> str:
        if not self._sandbox.record.holds(file):
            raise Rejection(f"A commit hook removed or replaced {file}, which is vc's own.")
        return os.fsdecode(read_file(file, limit))

    def _run(
        self, name: str, arguments: str = "", *, before: str = ":", after: str = ":"
    ) -> Rejection | None:
        """Run a hook between two commands. Those and `arguments` are written for the shell."""
        folder = f"core.hooksPath={self._hooks.folder}"
        hook = shlex.join(["git", "-c", folder, "hook", "run", name])
        script = f"{before}; {hook} -- {arguments}; verdict=$?; {after}; exit $verdict"
        log, timeout = self._sandbox.new_log(f"hook {name}"), self._project.settings.sandbox.timeout
        ended = self._sandbox.run_script(script, log=log, timeout=timeout, env=self._variables)
        if ended.status == 0 and not ended.cut:
            return None
        how = f"ran over {format_duration(timeout)}" if ended.cut else "rejected the commit"
        why = f"The repository's {name} hook {how}:\n{end_of(log)}"
        return Rejection(why, timed_out=bool(ended.cut))

    @cached_property
    def _variables(self) -> dict[str, str]:
        """What `git commit` tells its hooks: that no editor will open, and who the author is."""
        ident = self._project.git("var", "GIT_AUTHOR_IDENT")
        name, email, date = re.split(" <|> ", ident)  # git allows neither bracket in a name
        author = {"NAME": name, "EMAIL": email, "DATE": f"@{date}"}
        return {"GIT_EDITOR": ":"} | {f"GIT_AUTHOR_{part}": it for part, it in author.items()}
