"""Run git. Uses only GitPython's command wrapper, since its object API is not thread-safe."""

import os
import re
import signal
import subprocess
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from storage.errors import GitError, Unreachable
from storage.files import AnyPath

# Git sets these for hooks and aliases. Inherited, they would aim our commands at another tree.
LOCATING_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
)

# A hook or a file monitor may be a script that an agent has edited, so our calls run neither.
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")
# The exceptions: what `bd sync` does on the user's behalf, and reading their real settings.
AS_THE_USER = ("commit", "pull", "push", "config")

# Branches and our own refs, under plain names. Every worktree shares them, and none names a tag.
_REF_OF_A_COMMIT = r"refs/(heads|vc)(/[\w%-]+(\.\d+)*)+"
_MISSING_OBJECT = (
    r"(?i)bad (tree )?object|not a valid (object|'?tree|'?commit)|(invalid|nonexistent) object"
    r"|unable to read (tree|[0-9a-f]{40})|missing (blob|tree) object|reference is not a tree"
)


class ObjectGone(GitError, Unreachable):
    """An object was pruned before a ref could hold it, as by `git gc --prune=now`. Try again."""


class GitResult(NamedTuple):
    status: int
    output: str
    error: str


class Git:
    """Runs git in one folder. Given its `common_dir`, a loose ref is read without a process."""

    def __init__(
        self,
        folder: AnyPath,
        env: Mapping[str, str] | None = None,
        *,
        common_dir: AnyPath | None = None,
    ) -> None:
        self.folder, self._common_dir = os.fspath(folder), common_dir
        self._found: set[str | None] = set()  # the commits that git has resolved a name to
        self.env = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", **(env or {})}

    def __call__(self, *arguments: str, stdin: str = "") -> str:
        """Run a command and return its output. A failure raises `GitError`."""
        result = self.attempt(*arguments, stdin=stdin)
        if result.status != 0:
            kind = ObjectGone if re.search(_MISSING_OBJECT, result.error) else GitError
            raise kind(f"`git {arguments[0]}` failed: {result.error or result.output}")
        return result.output

    def attempt(self, *arguments: str, stdin: str = "", timeout: float | None = None) -> GitResult:
        if not os.access(self.folder, os.X_OK):  # GitPython would run it in our own folder instead
            return GitResult(128, "", f"{self.folder} is gone, or may not be entered.")
        running = _wrapper()(self.folder).execute(
            ["git", *(() if arguments[0] in AS_THE_USER else NO_HOOKS), *arguments],
            env=self.env,
            istream=subprocess.PIPE,
            as_process=True,
            start_new_session=True,  # Ctrl+C must not tear a checkout or a ref update in half
        )
        with running.proc as process:
            try:
                output, error = process.communicate(os.fsencode(stdin), timeout)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return GitResult(process.wait(), "", f"There was no answer in {timeout:g} seconds.")
        return GitResult(
            process.returncode, os.fsdecode(output).rstrip("\n"), os.fsdecode(error).strip()
        )

    def with_env(self, **variables: str) -> "Git":
        return Git(self.folder, self.env | variables)

    def lines(self, *arguments: str) -> list[str]:
        return list(filter(None, self(*arguments).split("\n")))

    def entries(self, command: str, *arguments: str) -> list[str]:
        """Run a command with `-z` and split its output: paths and messages may hold newlines."""
        return list(filter(None, self(command, "-z", *arguments).split("\0")))

    def resolve(self, revision: str) -> str | None:
        """Return the commit that `revision` names, if there is one."""
        if commit := self._loose(revision):
            return commit
        name = f"{revision}^{{commit}}"
        commit = self.attempt("rev-parse", "-q", "--verify", "--end-of-options", name).output
        self._found.add(commit)
        return commit or None

    def resolve_each(self, *refs: str) -> list[str | None]:
        """Resolve several refs in one call."""
        if all(loose := [self._loose(ref) for ref in refs]):
            return loose
        names = "".join(f"{ref}^{{commit}}\n" for ref in refs)
        answers = self("cat-file", "--batch-check=%(objectname)", stdin=names).split("\n")
        commits = [None if answer.endswith(" missing") else answer for answer in answers]
        self._found.update(commits)
        return commits

    def refs(self, *prefixes: str) -> dict[str, str]:
        """Return what each ref under these prefixes points to; with no prefix, every ref."""
        listed = self.lines("for-each-ref", "--format=%(refname) %(objectname)", *prefixes)
        return dict(line.split(" ") for line in listed)

    def filters(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the `filter` attribute of each path."""
        answers = self("check-attr", "-z", "--stdin", "filter", stdin="\0".join(paths)).split("\0")
        return dict(zip(answers[::3], answers[2::3], strict=False))

    def setting(self, name: str, *options: str) -> str | None:
        return self.attempt("config", *options, "--get", name).output or None

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", older, newer).status == 0

    def _loose(self, ref: str) -> str | None:
        """Read a ref's own file, which git replaces whole. With none, only git has the answer.

        A crash can leave a ref whose commit is missing or empty, so that must be known to exist.
        """
        if not (self._common_dir and re.fullmatch(_REF_OF_A_COMMIT, ref)):
            return None
        try:
            with open(os.path.join(self._common_dir, ref), "rb") as file:
                found = re.fullmatch(rb"([0-9a-f]{40}|[0-9a-f]{64})\n", file.read())
            if not found:
                return None
            commit = found[1].decode()
            stored = os.path.join(self._common_dir, "objects", commit[:2], commit[2:])
            return commit if commit in self._found or os.path.getsize(stored) else None
        except OSError:  # such as for a packed ref or commit, or a reftable
            return None


@cache
def _wrapper() -> Any:
    """Import GitPython when first needed, since most `bd` commands never start git."""
    for name in LOCATING_VARIABLES:
        os.environ.pop(name, None)
    try:
        from git.cmd import Git as Wrapper
    except ImportError as error:
        raise GitError("git cannot be started. Install it, and put it on PATH.") from error
    return Wrapper
