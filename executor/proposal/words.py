"""Put advice into a few lines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from executor.gates.ci import Unused
from executor.proposal.survey import Advice
from storage.terminal import bulleted, some_of

MOST_NAMED = 6
LONGEST_COMMAND = 60
ADD_A_GATE = "Add [[gates]] to vc.toml, or faults there will land unseen."


class Remark(NamedTuple):
    topic: str
    text: str
    cure: str = ""  # a remark with a cure is a warning
    subjects: Sequence[str] = ()


def remarks(advice: Advice) -> Iterator[Remark]:
    if paths := advice.uncovered_manifests:
        text = f"No gate covers {some_of(paths, MOST_NAMED)}."
        yield Remark("manifests", text, ADD_A_GATE, paths)
    if paths := [f"{folder}/" for folder in advice.uncovered_tests]:
        text = f"No gate seems to run the tests in {some_of(paths, MOST_NAMED)}."
        yield Remark("untested", text, ADD_A_GATE, paths)
    lines = [f"{described(it.gate.run, it.gate.cwd)}, from {it.source}" for it in advice.suggested]
    if lines:
        text = f"The project has checks that no gate runs:\n{bulleted(lines, MOST_NAMED)}"
        yield Remark("suggested", text, "Add those that you want as [[gates]] in vc.toml.", lines)
    if names := advice.missing_programs:
        text = f"Not on PATH, and needed by the gates: {', '.join(names)}."
        yield Remark("missing", text, "Install that, or remove those gates from vc.toml.", names)
    if names := advice.services:
        text = (
            f"CI starts {', '.join(names)}, and vc does not. If the gates need that, start it "
            "yourself, and give its address by `env` under [sandbox] in vc.toml."
        )
        yield Remark("services", text, subjects=names)
    # No step of CI is cut from these two lists: one that nobody is told of is a gap in silence.
    if lost := [it for it in advice.unused if it.is_check]:
        lines = list(dict.fromkeys(f"{_name(it)}: {it.why}" for it in lost))
        text = f"CI also does this, and no gate does:\n{_by_reason(lost)}"
        yield Remark("weaker", text, "Add those that matter as [[gates]] in vc.toml.", lines)
    if others := [it for it in advice.unused if not it.is_check]:
        text = f"Found and not used:\n{_by_reason(others)}"
        subjects = [": ".join(filter(None, (it.source, it.what, it.why))) for it in others]
        yield Remark("unused", text, subjects=subjects)


def described(run: str, cwd: str) -> str:
    """Return a gate's command and folder, without its variables."""
    return re.sub(r"^(export .*? && )+", "", run) + ("" if cwd == "." else f" (in {cwd})")


def _by_reason(unused: Sequence[Unused]) -> str:
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for it in unused:
        names[it.why][_name(it)] = None
    of_steps = {it.why for it in unused if it.what}  # the others are manifests
    return "\n".join(
        f"- {some_of(list(these), len(these) if why in of_steps else 2)}: {why}"
        for why, these in names.items()
    )


def _name(it: Unused) -> str:
    is_whole = not it.what or it.what.startswith("the ")  # such as "the job"
    return it.source.removeprefix(".github/workflows/") if is_whole else _short(it.what)


def _short(command: str) -> str:
    line = " ".join(command.split())
    return line if len(line) <= LONGEST_COMMAND else f"{line[: LONGEST_COMMAND - 3]}..."
