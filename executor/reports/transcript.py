"""What a run's agents said and did, as lines that a person can read, from their logs."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from executor.agents.claude import SUBJECTS
from executor.agents.protocol import Phase
from executor.agents.stream import event_in
from executor.project import Project
from storage.ledger import executors
from storage.ledger.runs import Run
from storage.model import Json
from storage.terminal import one_line, printable

MAX_ACTION = 200


def transcript(project: Project, run: Run) -> list[str]:
    """All of it so far. A call starts with `== phase`, and an action with `> `."""
    return Transcript(project, run).read_on(to_the_end=True)


class Transcript:
    """Reads the logs as they grow, each byte once."""

    def __init__(self, project: Project, run: Run) -> None:
        self._folder = Path(project.session.workspace.logs, run.id)
        self._preface = [] if self._folder.exists() else _whereabouts(project, run)
        self._log: Path | None = None
        self._offset = 0
        self._unfinished = ""  # some agents speak a few letters at a time

    def read_on(self, *, to_the_end: bool = False) -> list[str]:
        """The new lines. One that is still being written is kept back, unless `to_the_end`."""
        lines, self._preface = self._preface, []
        logs = sorted((it for it in self._folder.glob("*-*.log") if _phase(it)), key=_number)
        for log in logs[logs.index(self._log) if self._log in logs else 0 :]:
            if log != self._log:
                self._log, self._offset = log, 0
                lines.append(f"== {_phase(log)}")
            lines += self._read(log, is_complete=to_the_end or log != logs[-1])
        return lines

    def _read(self, log: Path, *, is_complete: bool) -> list[str]:
        pieces = [self._unfinished]
        with log.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if not (is_complete or line.endswith(b"\n")):
                    break
                self._offset += len(line)
                pieces += _in_words(line)
        *lines, rest = "".join([*pieces, "\n" if is_complete else ""]).split("\n")
        self._unfinished = rest
        return [printable(line.rstrip()) for line in lines if line.strip()]


def _whereabouts(project: Project, run: Run) -> list[str]:
    with project.reading() as db:
        clone = executors.clone_of(db, run.executor_id)
    return [] if clone in (None, project.clone) else [one_line(f"== Its logs are in {clone}")]


def _number(log: Path) -> int:
    return int(log.stem.partition("-")[0])


def _phase(log: Path) -> str | None:
    label = log.stem.partition("-")[2]
    return label if label in get_args(Phase) else None


def _in_words(line: bytes) -> Iterator[str]:
    match event := event_in(line):
        case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}}:
            yield text
        case {"type": _} | {"sessionUpdate": _}:
            yield from (
                f"\n{said}\n" for said in (*_said_by_claude(event), *_said_by_others(event))
            )
        case _:
            yield f"\n{line.decode(errors='replace')}"


def _said_by_claude(event: Json) -> Iterator[str]:
    match event:
        case {"type": "assistant", "message": {"content": list(blocks)}}:
            for block in blocks:
                yield from _said_by_claude(block)
        case {"type": "text", "text": str(text)}:
            yield text
        case {"type": "tool_use", "name": str(tool), "input": dict(given)}:
            subjects = (str(given[key]) for key in (*SUBJECTS, "summary") if key in given)
            yield _action(tool, next(subjects, ""))
        case {"type": "system", "subtype": "api_retry", "error": error}:
            yield f"Trying the model again: {error}"


def _said_by_others(event: Json) -> Iterator[str]:
    """Codex, and agents that speak ACP. Events not named here are bookkeeping."""
    match event:
        case {"type": "item.started", "item": {"command": str(command)}}:
            yield _action("Shell", command)
        case {"type": "item.completed", "item": {"changes": [{"path": str(path)}, *_]}}:
            yield _action("Edit", path)
        case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
            yield _summary_or_all(text)
        case {"sessionUpdate": "tool_call" | "tool_call_update", "kind": kind, "title": title}:
            yield _action(str(kind).capitalize(), str(title))
        case {"type": "error", "message": str(error)}:
            yield f"Error: {error}"


def _summary_or_all(message: str) -> str:
    return str(event_in(message.encode(errors="replace")).get("summary", message))


def _action(tool: str, subject: str) -> str:
    return one_line(f"> {tool}: {subject}" if subject else f"> {tool}")[:MAX_ACTION]
