"""Find where code compares with literals or looks them up, and what it then answers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from executor.landing.special_cases.source import LITERAL, Literal, Source

LONGEST_VALUE = 200
LONGEST_LINE = 2000  # the rest of a longer one is not read
_TRIVIAL = ("", "0", "1", "0.0", "1.0")

# A literal, or a list of them.
_OPEN = r"(?:(?:vec!|&|\[\]\w+|new Set)?[\[({] ?){0,3}"
_CLOSE = r"(?:,? ?[\])}]){0,3}"
_ONE = rf"-?{LITERAL}"
_ALONE = rf"{_ONE}(?! ?[-+*/%.])"
_VALUES = (
    rf"(?:{_ALONE}|(?=\S{{0,12}}[\[({{]){_OPEN}{_ONE}(?:{_CLOSE}, ?{_OPEN}{_ONE}){{0,50}}{_CLOSE})"
)
_EQUALS = r"(?:[=!]==?|-eq\b|-ne\b|\beq\b)"
_METHOD = r"(?i:equal(?:s|fold|signorecase)?|eq|(?:starts|ends)_?with|has(?:prefix|suffix)?"
_METHOD += r"|includes?\??|contains|deepequal|strcmp)"
_COMPARISONS = [
    re.compile(it)
    for it in (
        rf"(?:{_EQUALS}|\bin\b|\bcase\b|\bwhen\b) ?({_VALUES}(?:(?: ?\||,) ?{_ONE})*+)",
        rf"(?<![\w\])\0])(?<![-+*/%] )({_VALUES}) ?(?:{_EQUALS}|(?:not )?in\b|\.{_METHOD}\()",
        rf"\b{_METHOD}\((?:[\w.\[\]]{{1,80}}, ?)?({_VALUES})",
        rf"^ ?({_VALUES}(?: ?\| ?{_ONE})*+) ?(?:=>|->|\) )",  # an arm of a match
        rf"(?:\[|\btest) \S+ !?= ({_ONE})",  # the shell's
    )
]
_ANSWER = re.compile(
    rf"(?:\b(?:return|echo|then)\b|\?|[=-]>) ?(?:Some|Ok|String::from)?"
    rf"({_VALUES}|(?i:true|false)\b)"
)
_INEXACT = re.compile(r"\b(?:in|or)\b|\||!=|(?i:_?with|has|includ|contains)\w*\??\(|\bcase\b.*,")
_NO_COMPARISON = re.compile(r"\bfor [\w, ()]{1,80} in\b|\btypeof\b.{0,80}?[=!]==?|__name__ ?==")
_CONSTANT = re.compile(rf"\b([A-Z_][A-Z\d_]++)(?::[^=\n]{{1,40}})? ?= ?({_VALUES});? ?$")

_TABLE = re.compile(
    r"(?:\b(?P<name>\w++)(?:: [^=\n]{1,60})? ?:?= ?(?:map\[\w+\]\w+)?)?"
    r"\{(?P<entries>[^{}]*+)\}(?P<used>\)?(?:\[|\.get\())?"
)
_ENTRY = re.compile(rf"(?:^|,)\s*+({_VALUES}) ?(?::|=>) ?({_VALUES})")
_LOOKED_UP = re.compile(r"\b(\w++)(?:\[|\.get\()(?!\0)|\bin (\w++)")


class Comparison(NamedTuple):
    line: int
    values: list[Literal]
    answer: list[Literal]  # what the code gives for them, if that is a literal too
    is_lookup: bool = False
    is_exact: bool = False  # it matches one input: no alternatives, and no part of a string
    gives_a_verdict: bool = False  # a fixed true or false

    @property
    def literals(self) -> list[Literal]:
        return self.values + self.answer

    @property
    def verb(self) -> str:
        return "looks up" if self.is_lookup else "compares with"


def comparisons_in(source: Source, lines: set[int]) -> list[Comparison]:
    """Return the comparisons on these lines, in order, without the values that say nothing."""
    found = (
        it._replace(values=_telling(it.values), answer=_telling(it.answer))
        for it in (*_conditions(source, lines), *_table_entries(source))
        if it.line in lines
    )
    return sorted(it for it in found if it.values)


def _telling(values: list[Literal]) -> list[Literal]:
    kept = (it for it in values if it.text.strip() not in _TRIVIAL and it.text.isprintable())
    return [it for it in dict.fromkeys(kept) if len(it.text) <= LONGEST_VALUE]


def _conditions(source: Source, numbers: set[int]) -> Iterator[Comparison]:
    found = (_CONSTANT.search(it) for it in source.lines if "\0" in it)
    constants = {it[1]: it[2] for it in found if it}

    def line_at(number: int) -> str:
        """Constants are written out, since a name does not make a value general."""
        line = re.sub(r"\s+", " ", "".join(source.lines[number - 1 : number])[:LONGEST_LINE])
        return re.sub(r"\b[A-Z_]\w+", lambda it: constants.get(it[0], it[0]), line)

    for number in numbers:
        if "\0" not in (line := line_at(number)):
            continue
        condition = _NO_COMPARISON.sub(";", line)
        compared = " ".join(it for pattern in _COMPARISONS for it in pattern.findall(condition))
        if values := source.literals_in(compared):
            answer = _ANSWER.search(line) or _ANSWER.match(line_at(number + 1).lstrip())
            given = answer[1] if answer else ""
            yield Comparison(
                number,
                values,
                source.literals_in(given),
                is_exact=not _INEXACT.search(condition),
                gives_a_verdict=given.lower() in ("true", "false"),
            )


def _table_entries(source: Source) -> Iterator[Comparison]:
    """Yield the entries of the tables that the file indexes by a variable. Others are records."""
    looked_up = {it[1] or it[2] for it in _LOOKED_UP.finditer(source.code)}
    for table in _TABLE.finditer(source.code):
        if not (table["used"] or table["name"] in looked_up):
            continue
        for entry in _ENTRY.finditer(table["entries"]):
            line = source.line_at(table.start("entries") + entry.start(1))
            key, answer = map(source.literals_in, entry.groups())
            yield Comparison(line, key, answer, is_lookup=True)
