"""Format the logs of a run's agents as readable lines."""

from pathlib import Path
from typing import get_args

from executor.agents import acp, claude, codex
from executor.agents.protocol import Phase
from executor.agents.stream import Action, Activity, Chunk, Error, Message, Retry, event_in
from executor.process.output import ESCAPE_CODES
from executor.project import Project
from executor.project.store import Store
from storage.ledger import executors
from storage.ledger.runs import Run
from storage.terminal import one_line, printable

MAX_ACTION = 200


def transcript(project: Project, run: Run) -> list[str]:
    """Return all lines so far. A call starts with `== phase`, and an action with `> `."""
    return Transcript(project, run).read_on(to_the_end=True)


class Transcript:
    """Reads the logs as they grow, each byte once."""

    def __init__(self, project: Project, run: Run) -> None:
        self._folder = Path(project.session.workspace.logs, run.id)
        self._preface = [] if self._folder.exists() else _note_on_other_clone(project, run)
        self._log: Path | None = None
        self._offset = 0
        self._unfinished = ""  # some agents speak a few letters at a time

    def read_on(self, *, to_the_end: bool = False) -> list[str]:
        """Return the new lines. An incomplete one is held back, unless `to_the_end`."""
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
                pieces.append(_format_line(line))
        *lines, self._unfinished = "".join([*pieces, "\n" if is_complete else ""]).split("\n")
        plain = (ESCAPE_CODES.sub("", line).rstrip() for line in lines)
        return [printable(line) for line in plain if line]


def _note_on_other_clone(project: Store, run: Run) -> list[str]:
    with project.reading() as db:
        clone = executors.clone_of(db, run.executor_id)
    return [] if clone in (None, project.clone) else [one_line(f"== Its logs are in {clone}")]


def _number(log: Path) -> int:
    return int(log.stem.partition("-")[0])


def _phase(log: Path) -> str | None:
    label = log.stem.partition("-")[2]
    return label if label in get_args(Phase) else None


def _format_line(line: bytes) -> str:
    """Format a line of a log. Logs name no agent, so each parser is tried; none overlap."""
    event = event_in(line)
    if "type" not in event and "sessionUpdate" not in event:
        return f"\n{line.decode(errors='replace')}"
    found = (*claude.parse_event(event), codex.parse_event(event), acp.parse_event(event))
    return "".join(map(_format_activity, found))


def _format_activity(activity: Activity | None) -> str:
    match activity:
        case Chunk(text):
            return text
        case Message(text, may_be_answer):
            answer = event_in(text.encode(errors="replace")) if may_be_answer else {}
            return f"\n{answer.get('summary', text)}\n"
        case Action(tool, subject):
            action = one_line(f"> {tool}: {subject}" if subject else f"> {tool}")
            return f"\n{action[:MAX_ACTION]}\n"
        case Retry(error):
            return f"\nTrying the model again: {error}\n"
        case Error(message):
            return f"\nError: {message}\n"
    return ""
