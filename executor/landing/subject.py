"""Put a commit's subject into the project's style, whatever style it was written in."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from executor.landing.style import GREATEST_LENGTH, PULL_REQUEST, TYPES, CommitStyle, Subject
from storage.terminal import one_line

MOST_READ = 200
TYPE_SYNONYMS = {"bug": "fix", "bugfix": "fix", "feature": "feat", "doc": "docs", "tests": "test"}
TYPES_BY_PATH = {
    "docs": re.compile(r"^docs?/|\.(md|rst|adoc)$"),
    "test": re.compile(r"(^|/)(tests?|__tests__)/|(^|/)test_|[._](test|spec)\.\w+$"),
    "ci": re.compile(r"^\.github/workflows/|^\.gitlab-ci\.yml$"),
}
# After `fix:`, these name the fault. Without the type, they would seem to be what the commit adds.
FAULT = re.compile(
    r"(?i)(an?|the|crash|typos?|wrong|missing|broken|incorrect|regression|race|unhandled)\b"
)
CLAUSE = re.compile(r"[,;.] | [-—] | (?=\(|(so|because|by|which|instead|rather) )")
PHRASE = re.compile(r" (?=(and|but|when|while|if|that|for|with|in|on|from|to) )")
WORD = re.compile(" ")
DANGLING = re.compile(
    r"(?i)(\s+(an?|the|and|or|of|to|in|on|at|by|for|from|with|as|is|are|that|when|if)|[\s,;:-])+$"
)


def in_style(style: CommitStyle, line: str, kind: str = "chore", paths: Sequence[str] = ()) -> str:
    """Return the line as the project would write it. What its history does not settle is kept.

    `kind` is the Conventional Commits type to use if neither the line nor the paths suggest one.
    """
    first_line = one_line(line.strip().partition("\n")[0])[:MOST_READ]
    subject = Subject.parse(PULL_REQUEST.sub("", first_line) or first_line)
    if style.is_conventional:
        subject = _with_type(style, subject, kind, paths)
    elif style.uses_types is False and type_of(subject):
        subject = _without_type(style, subject)
    text, stop = _with_case(style, subject), style.ends_with_a_stop
    text = text if stop is None else re.sub(r"(?<=[^.])\.$", "", text)
    taken = len(subject.head) + bool(stop)
    text = shortened(text, style.longest - taken, GREATEST_LENGTH - taken)
    return subject.head + text + ("." if stop and text[-1:] not in ".!?" else "")


def type_of(subject: Subject) -> str | None:
    name = subject.prefix.lower()
    return name if name in TYPES else TYPE_SYNONYMS.get(name)


def _with_type(style: CommitStyle, subject: Subject, kind: str, paths: Sequence[str]) -> Subject:
    if subject.prefix in style.prefixes or type_of(subject):
        kind = type_of(subject) or subject.prefix
        scope = subject.scope
    else:  # any prefix names an area of the code, which is what a scope does
        kind = _type_from_change(subject.text, paths) or kind
        scope = subject.scope or subject.prefix.lower()
    if style.uses_scopes is not None:
        scope = (scope or _area(style.scopes, paths)) if style.uses_scopes else ""
    return subject._replace(prefix=kind, scope=scope)


def _without_type(style: CommitStyle, subject: Subject) -> Subject:
    if style.uses_prefixes and (subject.scope or subject.prefix in style.prefixes):
        return Subject(subject.scope or subject.prefix, "", "", subject.text)
    names_a_fault = type_of(subject) == "fix" and FAULT.match(subject.text)
    return Subject("", "", "", f"fix {subject.text}" if names_a_fault else subject.text)


def _type_from_change(text: str, paths: Sequence[str]) -> str | None:
    for name, pattern in TYPES_BY_PATH.items():
        if paths and all(map(pattern.search, paths)):
            return name
    verb = text.partition(" ")[0].lower()
    return verb if verb in ("fix", "refactor") else None


def _area(known: set[str], paths: Sequence[str]) -> str:
    """Return the one known scope that names a changed file or folder, if there is just one."""
    named = known & {part for path in paths for part in PurePosixPath(path).with_suffix("").parts}
    return named.pop() if len(named) == 1 else ""


def _with_case(style: CommitStyle, subject: Subject) -> str:
    text = subject.text
    has_odd_prefix = subject.prefix and style.uses_prefixes is False
    if style.capitalises is None or has_odd_prefix or not subject.starts_with_a_word:
        return text
    return (text[0].upper() if style.capitalises else text[0].lower()) + text[1:]


def shortened(text: str, room: int, most: int) -> str:
    """Cut after the last clause that fits. Only a text over `most` is cut at a worse place."""
    if len(text) <= room:
        return text
    for place in (CLAUSE, PHRASE, WORD) if len(text) > most else (CLAUSE,):
        ends = [it.start() for it in place.finditer(text) if room // 3 <= it.start() <= room]
        if whole := [end for end in ends if _is_balanced(text[:end])]:
            return DANGLING.sub("", text[: whole[-1]])
    return text


def _is_balanced(text: str) -> bool:
    return text.count("(") == text.count(")") and text.count("`") % 2 == text.count('"') % 2 == 0
