"""Learn from a project's recent commits how it writes a subject."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from storage.git import Git
from storage.ledger.landings.commits import RUN
from storage.terminal import one_line

TYPES = (
    *("feat", "fix", "docs", "style", "refactor", "perf"),
    *("test", "build", "ci", "chore", "revert"),
)
COMMITS_READ, SUBJECTS_KEPT = 200, 30
FEWEST_FOR_A_HABIT, SHARE_FOR_A_HABIT = 5, 0.8
USUAL_LENGTH, GREATEST_LENGTH = 72, 100
PREFIX = re.compile(r"([\w./-]+)(?:\(([^()]*)\))?(!?): +(?=\S)")
PULL_REQUEST = re.compile(r" *\(#\d+\)$")
BOT = re.compile(r"(?i)\bbot\b|dependabot|renovate|github-actions")
# Subjects that a tool wrote: git's own, a release's and those for the issue file.
GENERATED = re.compile(
    r'Merge |Revert "|\w+! |Initial commit$|v?\d+\.\d+\S*$|bd sync'
    r"|(\S+: )?([Uu]pdate the issues|[Mm]ark .* as closed)"
)


class Subject(NamedTuple):
    """A subject's parts: `prefix(scope)!: text`. The prefix is a type, or an area of the code."""

    prefix: str
    scope: str
    breaking: str
    text: str

    @classmethod
    def parse(cls, line: str) -> Self:
        if found := PREFIX.match(line):
            return cls(found[1], found[2] or "", found[3], line[found.end() :])
        return cls("", "", "", line)

    @property
    def head(self) -> str:
        scope = self.scope and f"({self.scope})"
        return self.prefix and f"{self.prefix}{scope}{self.breaking}: "

    @property
    def starts_with_a_word(self) -> bool:
        """Whether its first letter may change case, unlike that of `URL` or `parseArgs`."""
        return bool(re.match(r"[^\W\d_][a-zß-ÿ'-]*(,? |$)", self.text))

    def __str__(self) -> str:
        return self.head + self.text


@dataclass(frozen=True)
class CommitStyle:
    """A project's habits. Each is None where its history is too short or too mixed to tell."""

    subjects: tuple[str, ...] = ()  # newest first

    @cached_property
    def _parsed(self) -> list[Subject]:
        return [Subject.parse(subject) for subject in self.subjects]

    @cached_property
    def _typed(self) -> list[Subject]:
        return [it for it in self._parsed if it.prefix in TYPES]

    @property
    def _sample(self) -> list[Subject]:
        return self._typed if self.is_conventional else self._parsed

    @property
    def is_conventional(self) -> bool:
        """Whether it uses Conventional Commits. Nobody does by accident, so a few suffice."""
        return len(self._typed) > max(1, len(self.subjects) / 2)

    @property
    def uses_types(self) -> bool | None:
        return self.is_conventional or _habit(it.prefix in TYPES for it in self._parsed)

    @property
    def uses_prefixes(self) -> bool | None:
        return _habit(bool(it.prefix) for it in self._parsed)

    @property
    def uses_scopes(self) -> bool | None:
        """False only if it has none at all: where scopes are optional, few commits have one."""
        habit = _habit(bool(it.scope) for it in self._typed)
        return None if habit is False and self.scopes else habit

    @property
    def prefixes(self) -> set[str]:
        return {it.prefix for it in self._parsed if it.prefix}

    @property
    def scopes(self) -> set[str]:
        return {it.scope for it in self._typed if it.scope}

    @property
    def capitalises(self) -> bool | None:
        capitals = (it.text[0].isupper() for it in self._sample if it.starts_with_a_word)
        return _habit(capitals, is_deliberate=self.is_conventional)

    @property
    def ends_with_a_stop(self) -> bool | None:
        stops = (it.text.endswith(".") for it in self._sample)
        return _habit(stops, is_deliberate=self.is_conventional)

    @property
    def longest(self) -> int:
        """The length that a subject may have: more than usual only if several of its own do."""
        third_longest = sorted(map(len, self.subjects), reverse=True)[2:3]
        return min(max([USUAL_LENGTH, *third_longest]), GREATEST_LENGTH)


def read_style(git: Git, base: str) -> CommitStyle:
    """Read the style of what people committed to the base: no landings, merges or bots."""
    selection = (f"--max-count={COMMITS_READ}", "--no-merges", "--invert-grep", f"--grep=^{RUN}")
    shown = ("--no-show-signature", "--format=%an %ae%n%s")
    entries = (it.partition("\n") for it in git.entries("log", *selection, *shown, base, "--"))
    by_people = (one_line(subject) for author, _, subject in entries if not BOT.search(author))
    subjects = [PULL_REQUEST.sub("", it) for it in by_people if not GENERATED.match(it)]
    return CommitStyle(tuple(filter(None, subjects))[:SUBJECTS_KEPT])


def _habit(observations: Iterable[bool], *, is_deliberate: bool = False) -> bool | None:
    """Return the answer that nearly all observations give, if there are enough of them."""
    seen, fewest = list(observations), 1 if is_deliberate else FEWEST_FOR_A_HABIT
    usual = (it for it in (True, False) if seen.count(it) >= SHARE_FOR_A_HABIT * len(seen))
    return next(usual, None) if len(seen) >= fewest else None
