"""Read the rules of makefiles and justfiles, which are alike enough to share a reader."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from executor.gates.detect.files import read_text
from executor.gates.detect.make import MAKEFILES

FILES = {"make": MAKEFILES, "just": ("justfile", "Justfile", ".justfile")}
INCLUDE = re.compile(r"""^(?:-?include|import\??) +['"]?([\w./*-]+).*""", re.MULTILINE)
VARIABLE = re.compile(r"^(?:export +)?([\w-]+) *[:?+]*= *(.*)", re.MULTILINE)
REFERENCE = re.compile(r"(?<!\$)\$[({]([\w-]+)[)}]|\{\{ *([\w-]+) *\}\}")
RULE = re.compile(r"@?([^\s#:][^#:]*)::?(?![:=])([^#;]*)(?:;(.*))?")
MAX_LINE = 2000


@dataclass
class Rule:
    prerequisites: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


def rules(program: str, folder: Path, file: str | None = None) -> dict[str, Rule]:
    names = [file] if file else FILES[program]
    text = next(filter(None, (read_text(folder / name) for name in names)), "")
    patterns = {name.replace("**", "*") for name in INCLUDE.findall(text) if name.strip(".")}
    for pattern in sorted(name for name in patterns if name[0] != "/"):
        text += "".join(f"\n{read_text(path)}" for path in folder.glob(pattern))
    text = text.replace("\\\n", " ")
    values = {name: value.strip("\"' ") for name, value in VARIABLE.findall(text)} | {
        "MAKE": "make"
    }
    found: dict[str, Rule] = {}
    current: list[Rule] = []
    for line in text.splitlines():
        for _ in range(4):  # a value may name other variables
            line = REFERENCE.sub(lambda m: values.get(m[1] or m[2], m[0]), line[:MAX_LINE])
        if line[:1].isspace():
            for rule in current:
                rule.lines.append(line.strip().lstrip("@+-").replace("$$", "$"))
        elif not VARIABLE.match(line) and (match := RULE.match(line)):
            targets = match[1].split()[: 1 if program == "just" else None]
            current = [found.setdefault(name, Rule()) for name in targets if name != ".PHONY"]
            for rule in current:
                rule.prerequisites += re.findall(r"[\w./-]+", match[2])
                rule.lines.append(match[3] or "")
    return found
