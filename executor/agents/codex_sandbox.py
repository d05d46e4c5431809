"""Configure Codex's own sandbox: off inside our confinement, and able to build outside it.

Both are made with bubblewrap, and Ubuntu's AppArmor profile forbids one inside another.
"""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from executor.configuration.settings import AgentSettings
from executor.process.helpers import ask
from executor.project.repository import Repository
from executor.sandbox.confinement import why_unconfined
from executor.sandbox.sandbox import Sandbox

NONE, FOR_WORK, FOR_READING = "danger-full-access", "workspace-write", "read-only"
CHOICE = re.compile(r"-s.*|--sandbox(=.*)?|--yolo|--dangerously-bypass-approvals-and-sandbox")
REFUSAL = re.compile(r"bwrap|bubblewrap|namespace|sandbox-exec")
CONFIGURATION = (
    *("-c", "sandbox_workspace_write.network_access=true"),  # tests open ports, and installs fetch
    *("-c", "sandbox_workspace_write.exclude_slash_tmp=true"),  # the sandbox has its own TMPDIR
)
USUAL_CACHES = (".cache", ".npm")
OTHER_CACHES = (
    *("Library/Caches", ".cargo/registry", ".cargo/git", "go/pkg", ".gradle", ".m2/repository"),
    *(".local/share/pnpm/store", ".local/share/uv/python", ".yarn/berry", ".bun/install/cache"),
    *(".m2/wrapper", ".bundle/cache", ".composer/cache", ".hex/packages"),
    *(".nuget/packages", ".local/share/NuGet"),
)
MOVED_CACHE = re.compile(
    r"XDG_CACHE_HOME|(UV|PIP|POETRY)_CACHE_DIR|NPM_CONFIG_CACHE|GO(MOD)?CACHE"
    r"|(PIPENV|COMPOSER|BUN_INSTALL)_CACHE_DIR|DENO_DIR|GRADLE_USER_HOME|NUGET_PACKAGES"
    r"|BUNDLE_USER_CACHE",
    re.IGNORECASE,
)
FIX = (
    "Allow bubblewrap to make namespaces; on Ubuntu 24.04 that takes an AppArmor profile. To do "
    f'without any sandbox, give the agent `args = ["--sandbox", "{NONE}"]` in vc.toml.'
)


def choose_mode(agent: AgentSettings, project: Repository, *, read_only: bool) -> str | None:
    """Return the sandbox mode, or None if the user gave one, since Codex rejects a second."""
    words = [*agent.args, *(word for word in agent.argv if word.startswith("--"))]
    if any(map(CHOICE.fullmatch, words)):
        return None
    if not why_unconfined(project):
        return NONE
    return FOR_READING if read_only else FOR_WORK


def writable_folders(sandbox: Sandbox, variables: Mapping[str, str]) -> list[Path]:
    """Return the folders outside the worktree that git and package managers write to."""
    stores = [sandbox.project.git_dir / name for name in ("objects", "lfs")]
    folders = [sandbox.worktree.git_dir, *stores, *_caches(variables)]
    return [folder.resolve() for folder in folders if os.path.isdir(folder)]


def refusal(agent: AgentSettings, mode: str | None, variables: Mapping[str, str]) -> str | None:
    """Return why Codex's sandbox cannot start, or None if it can.

    We try it first, because in a real call Codex tells only the model, and exits with success.
    """
    if mode in (None, NONE):
        return None
    trial = ["sandbox", "-c", f'sandbox_mode="{mode}"', *CONFIGURATION, "--", "/bin/sh", "-c", ":"]
    done = ask([*agent.argv, *trial], variables)
    said = [line for line in done.stderr.splitlines() if REFUSAL.search(line)]
    if done.returncode == 0 or not said:  # any other fault shows in the call itself
        return None
    return f"Codex can run no command here, because its sandbox does not start ({said[-1]})."


def _caches(variables: Mapping[str, str]) -> list[Path]:
    home = Path(variables.get("HOME") or Path.home())
    moved = [Path(path) for name, path in variables.items() if MOVED_CACHE.fullmatch(name)]
    needed = [*(home / name for name in USUAL_CACHES), *filter(Path.is_absolute, moved)]
    for folder in needed:  # from inside, a tool could not make its cache
        with suppress(OSError):  # then the tool cannot either, and says so if it matters
            folder.mkdir(parents=True, exist_ok=True)
    return [*needed, *(home / name for name in OTHER_CACHES)]
