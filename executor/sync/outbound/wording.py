"""Fit text that was written for a terminal on this machine to a page that anyone may read."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple, Self

from executor.forge import text
from executor.project.repository import Repository
from executor.sandbox.lifecycle import sandbox_root

LONGEST_QUOTE = 3000
LOG_LINES, LOG_WIDTH = 12, 200
# What the tracker's comments say to someone who has the checkout.
_LOCAL_HINTS = re.compile(
    r"(?m)^Its (?:work is kept|logs are in).*\n?| ?To hand it back: vc retry .*"
)
_OPENING = re.compile(r"\A(.*(?:\n\d+ tests? failed:(?:\n.+)+)?)")


class Quoter(NamedTuple):
    folders: re.Pattern[str]  # this machine's, which say nothing to a reader but who runs vc

    @classmethod
    def of(cls, project: Repository) -> Self:
        places = (project.root, Path.home(), Path(tempfile.gettempdir()))
        named = [re.escape(str(place)) for place in places if place != place.parent]
        sandbox = rf"{re.escape(str(sandbox_root(project)))}/[\w.-]+(?:/vc-[\w.-]+)?"
        return cls(re.compile(rf"(?<![\w.-])(?:{'|'.join([sandbox, *named])})(?![\w-])(/?)"))

    def safe(self, prose: str, longest: int = LONGEST_QUOTE) -> str:
        return text.inert(_shortened(self._public(prose), longest))

    def quote(self, prose: str) -> str:
        """Set an agent's words apart from ours."""
        return re.sub(r"(?m)^", "> ", self.safe(prose).strip())

    def failure(self, detail: str) -> str:
        """Quote the first line and the failed tests, and fold away the end of the output."""
        _, first, output = _OPENING.split(self._public(detail), maxsplit=1)
        rest = output.split("\n")
        log = "\n".join(_shortened(line, LOG_WIDTH) for line in rest[-LOG_LINES:]).strip("\n")
        folded = f"<details><summary>Output</summary>\n\n{text.code_block(log)}\n\n</details>"
        return f"{self.quote(first)}\n\n{folded}" if log else self.quote(first)

    def _public(self, prose: str) -> str:
        """Remove secrets before anything is cut: half of one would not be recognised."""
        prose = _LOCAL_HINTS.sub("", text.without_secrets(prose))
        return self.folders.sub(lambda found: "" if found[1] else ".", prose).strip()


def _shortened(prose: str, longest: int) -> str:
    return prose if len(prose) <= longest else f"{prose[: longest - 1]}…"
