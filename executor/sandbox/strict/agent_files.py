"""List what each agent's program needs from the home folder, and mount it for that program alone.

Its folder is otherwise empty and lasts for one call, so no call leaves settings for the next.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from executor.project.repository import Repository
from executor.sandbox.strict.logins import lent
from executor.sandbox.strict.places import place_of
from executor.sandbox.strict.view import Mount


@dataclass(frozen=True)
class AgentFiles:
    login: str
    sessions: str  # replaced by the project's own: the user's tell of other projects
    settings: tuple[str, ...]  # patterns, shown read-only
    sessions_variable: str | None = None  # for a program that keeps them in one file


def _within(folder: str, *names: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{name}" for name in names)


AGENT_FILES = {
    "claude": AgentFiles(
        ".claude/.credentials.json",
        ".claude/projects",
        _within(".claude", "settings.json", "*.md", "agents", "commands", "hooks", "plugins")
        + _within(".claude", "rules", "skills", "output-styles"),
    ),
    "codex": AgentFiles(
        ".codex/auth.json",
        ".codex/sessions",
        _within(".codex", "*.toml", "*.md", ".env", "hooks.json", "prompts", "rules", "skills"),
    ),
    "gemini": AgentFiles(
        ".gemini/oauth_creds.json",
        ".gemini/tmp",
        _within(".gemini", "settings.json", "google_accounts.json", "*.md", ".env", "commands")
        + _within(".gemini", "extensions", "policies", "skills"),
    ),
    "opencode": AgentFiles(
        ".local/share/opencode/auth.json",
        ".local/share/opencode/sessions",
        (".config/opencode/*", ".local/state/opencode/model.json"),
        sessions_variable="OPENCODE_DB",
    ),
}


def sessions_of(project: Repository, kind: str) -> Path:
    """Return the folder with the sessions that a program has had under strict confinement."""
    return project.state / "sessions" / kind


@contextmanager
def mounts(project: Repository, kind: str, variables: Mapping[str, str]) -> Iterator[list[Mount]]:
    files, sessions = AGENT_FILES[kind], sessions_of(project, kind)
    sessions.mkdir(mode=0o700, parents=True, exist_ok=True)
    found: list[Mount] = [("--bind", sessions, place_of(files.sessions, variables))]
    for pattern in (place_of(name, variables) for name in files.settings):
        found += (("--ro-bind-try", path, path) for path in pattern.parent.glob(pattern.name))
    login = place_of(files.login, variables)
    loans = project.state / "logins" / kind
    with lent(login, loans) if login.is_file() else nullcontext() as folder:
        yield [("--bind", folder, login.parent), *found] if folder else found


def variables_for(kind: str, variables: Mapping[str, str]) -> dict[str, str]:
    files = AGENT_FILES[kind]
    database = place_of(files.sessions, variables) / f"{kind}.db"
    return {files.sessions_variable: str(database)} if files.sessions_variable else {}
