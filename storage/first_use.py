"""Making a tracker, or readying a fresh clone's. No tracked file is edited."""

import os
from pathlib import Path

from storage.migrate import migrate
from storage.workspace import DATABASE, Workspace, common_git_dir, enclosing_checkout

UNTRACKED = (f"{DATABASE}*", "runs/", "*.jsonl.tmp")


def create_tracker(workspace: Workspace) -> None:
    os.makedirs(workspace.folder, exist_ok=True)
    if not os.path.exists(workspace.issue_file):
        Path(workspace.issue_file).touch()


def prepare(workspace: Workspace) -> None:
    if checkout := enclosing_checkout(workspace.root):
        name = os.path.basename(workspace.folder)
        patterns = [f"**/{name}/{pattern}" for pattern in UNTRACKED]
        add_lines(Path(common_git_dir(checkout), "info", "exclude"), patterns)
    migrate(workspace.database)


def add_lines(file: Path, lines: list[str]) -> None:
    present = file.read_bytes().splitlines() if file.exists() else []
    if missing := [line for line in map(os.fsencode, lines) if line not in present]:
        file.parent.mkdir(exist_ok=True)
        with file.open("ab") as appended:
            appended.write(b"\n" + b"\n".join(missing) + b"\n")
