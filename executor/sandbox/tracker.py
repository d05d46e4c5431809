"""Give a sandbox's commands a `bd` that knows their role and issue."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from executor.project.store import Store
from executor.sandbox.bubblewrap import covers_the_issue_file
from executor.sandbox.record import Record
from executor.sandbox.removal import remove
from storage.bootstrap import bd_command
from storage.sandbox_marker import MARKER, Role, SandboxInfo

ROLE_BY_PHASE: dict[str | None, Role] = {None: "script", "work": "worker", "repair": "worker"}


def programs_folder(record: Record) -> Path:
    return Path(record.folder, "bin")


def proposals_file(record: Record) -> Path:
    """Return the file for proposed issues. It is in `TMPDIR`, which any agent may write to."""
    return record.scratch / "proposed-issues.jsonl"


def provide_bd(project: Store, record: Record, env: Mapping[str, str]) -> None:
    """Recreate the sandbox's `bd` and marker for one command, whose extra variables are `env`."""
    # Beside a shared database, an agent's bd has only the clone's file to read. And where only
    # the file itself can be mounted read-only, a later export of the claim would undo that.
    if env.get("VC_PHASE") and (project.is_shared or not covers_the_issue_file(project)):
        project.session.flush()
    programs = programs_folder(record)
    for stale in (programs, Path(record.folder, MARKER)):
        remove(stale)
    programs.mkdir()
    command = shlex.join(bd_command("-E"))
    (programs / "bd").write_bytes(os.fsencode(f'#!/bin/sh\nexec {command} "$@"\n'))
    (programs / "bd").chmod(0o755)
    SandboxInfo(
        role=ROLE_BY_PHASE.get(env.get("VC_PHASE"), "supervisor"),
        worktree=str(record.worktree),
        tracker=project.session.workspace.folder,
        issue_id=env.get("VC_ISSUE_ID", ""),
        proposals=str(proposals_file(record)),
    ).write(record.folder)
