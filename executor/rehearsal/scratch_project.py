"""A throw-away project: the user's repository as it was at one commit, with an empty tracker."""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from executor.concurrency.cancel import CancelToken
from executor.configuration.settings import Settings
from executor.landing.guard.change import Snapshot
from executor.project import Project
from executor.project.repository import Original, Repository
from executor.rehearsal.folders import scratch_folder
from executor.rehearsal.hiding import agent_commands, words_of
from executor.rehearsal.history import PastCommit
from executor.rehearsal.objects import copy_commit, init_like
from executor.sandbox.copying import INCLUDE_FILE, copy_in, files_to_copy
from executor.sandbox.filters import filter_variables
from executor.sandbox.hooks import find_hooks
from storage import location, transfer
from storage.bootstrap import add_lines
from storage.git import Git
from storage.refs import HEADS
from storage.session import Session
from storage.workspace import FOLDER, Workspace

BASE = "main"
# Not in the usual place, where the commit may have issues, or a redirect to the user's tracker.
TRACKER = Path(".vc-rehearsal", FOLDER)
TRACKER_VARIABLES = ("BEADS_DIR", "BEADS_DB", location.VARIABLE)
# The settings that say how work is done and judged. The rest keep their defaults, so that nothing
# is pushed, opened, accepted or announced.
KEPT_SETTINGS = (
    *("agent", "agents", "escalate", "instructions", "supervisor", "discovery", "gates", "guard"),
    *("confine", "commit_hooks", "commit_subject", "commit_trailers"),
    *("timeout", "idle_timeout", "min_free_mb"),
    *("max_attempts", "repairs", "max_cost", "max_run_cost", "max_daily_cost"),
)
KEPT_GIT_SETTINGS = r"^(user\.(name|email)|filter\..*)$"
GIT_SETTINGS = {
    "user.name": "vc rehearse",
    "user.email": "rehearse@example.invalid",
    "commit.gpgSign": "false",
    "gc.auto": "0",
}


def leave_the_users_tracker() -> None:
    """Drop what would aim this process, or a child, at the user's tracker or database."""
    location.forget()
    for name in TRACKER_VARIABLES:
        os.environ.pop(name, None)


@contextmanager
def project_before(
    commit: PastCommit, user: Repository, original: Original, stop: CancelToken
) -> Iterator[Project]:
    """Yield a project whose base is the commit's parent, and delete it afterwards."""
    with scratch_folder(user) as folder:
        root = folder / "repository"
        git, git_dir = Git(root), root / ".git"
        init_like(user.git_dir, root, f"--initial-branch={BASE}")
        copy_commit(user.git_dir, git_dir, commit.parent, HEADS + BASE, user.root)
        _configure(git, user, original)
        git.with_env(**filter_variables(user))("read-tree", "--reset", "-u", commit.parent)
        scripts = _scripts_of_agents(user, commit)
        copy_in(user, [*files_to_copy(user), INCLUDE_FILE, *scripts], root)
        settings = _settings(user.settings, folder / "sandboxes", scripts)
        workspace = Workspace(str(root / TRACKER))
        transfer.initialise(workspace, "rehearsal")
        session = Session(workspace, location.open_database(workspace, pooled=True))
        project = Project(root, git_dir, git, settings, session, stop=stop, original=original)
        try:
            yield project
        finally:
            project.disconnect()


def reveal(commit: PastCommit, user: Repository, project: Project) -> None:
    """Copy the commit itself into the project. No agent may run there afterwards."""
    copy_commit(user.git_dir, project.git_dir, commit.id, "refs/rehearsed", user.root)


def _settings(users: Settings, sandboxes: Path, scripts: list[str]) -> Settings:
    copied = users.sandbox.copied
    own = {
        "root": sandboxes,
        "copied": [*(copied or ()), *map(glob.escape, scripts)] if scripts else copied,
        "env": {
            name: it for name, it in users.sandbox.env.items() if name not in TRACKER_VARIABLES
        },
    }
    kept = {name: getattr(users, name) for name in KEPT_SETTINGS}
    return Settings(base=BASE, sandbox=users.sandbox.model_copy(update=own)).model_copy(update=kept)


def _configure(git: Git, user: Repository, original: Original) -> None:
    """Give the repository the user's identity, filters, ignore rules and commit hooks."""
    listing = user.git.attempt("config", "-z", "--get-regexp", KEPT_GIT_SETTINGS).output
    users = dict(entry.split("\n", 1) for entry in listing.split("\0") if "\n" in entry)
    git_dir, hooks = Path(git.folder, ".git"), find_hooks(user).folder
    if not original.hidden.isdisjoint(hooks.parents):
        if hooks.is_dir():
            shutil.copytree(hooks, git_dir / "hooks", ignore_dangling_symlinks=True)
        hooks = git_dir / "hooks"
    for name, value in (GIT_SETTINGS | users | {"core.hooksPath": str(hooks)}).items():
        git("config", "--", name, value)
    add_lines(git_dir / "info/exclude", [f"/{TRACKER.parent}/"])
    if (ignored := user.git_dir / "info/exclude").is_file():
        add_lines(git_dir / "info/exclude", os.fsdecode(ignored.read_bytes()).splitlines())


def _scripts_of_agents(user: Repository, commit: PastCommit) -> list[str]:
    """Return the checkout's files that an agent's command names, and that did not exist then."""
    words = {os.path.normpath(word) for text in agent_commands(user) for word in words_of(text)}
    inside = (word for word in words if not word.startswith(("/", "../")))
    files = {word for word in inside if os.path.isfile(user.root / word)}
    return sorted(files and files - {*Snapshot(user.git, commit.parent).files, *commit.paths})
