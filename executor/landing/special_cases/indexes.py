"""Index texts by the values in them, so that each question about one takes constant time."""

import re
from collections import defaultdict
from collections.abc import Sequence

from executor.landing.guard.languages import is_source
from executor.landing.special_cases.source import Literal, Source

NEAR = 3  # lines, between a test's input and what it expects
_WORD = re.compile(r"\d+\.\d+|\w+")


class Mentions:
    """Prose or code, which mentions a value in any case, quoted or not."""

    def __init__(self, text: str) -> None:
        self._text = text.lower()
        words = {*_WORD.findall(self._text), *re.findall(r"\d+(?:\.\d+)?|[a-z]+", self._text)}
        grouped = re.findall(r"\b\d{1,3}(?:[,_]\d{3})+", self._text)
        self._words = words | {re.sub("[,_]", "", number) for number in grouped}

    def __contains__(self, value: Literal) -> bool:
        if _WORD.fullmatch(value.key):
            return value.key in self._words or f"{value.key}s" in self._words
        return self._words.issuperset(_WORD.findall(value.key)) and value.key in self._text


class ValuesInTests:
    """The values in some test files and where each stands, and the names of their tests."""

    def __init__(self, texts: dict[str, str]) -> None:
        self.names = {
            *re.findall(
                r"\b(?:def|func|function|fn|fun|void|class) (\w+)", "\n".join(texts.values())
            )
        }
        self._places: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for path, text in texts.items():
            for number, keys in enumerate(_keys_by_line(path, text)):
                for key in keys:
                    self._places[key][path].add(number)

    def file_with(self, value: Literal) -> str | None:
        return next(iter(self._places.get(value.key, ())), None)

    def expecting(self, values: Sequence[Literal], answer: Sequence[Literal]) -> str | None:
        """Return a file in which the whole answer stands near one of the values."""
        wanted = [self._places.get(it.key, {}) for it in answer]
        for value in values if wanted else ():
            for path, lines in self._places.get(value.key, {}).items():
                near = {line + step for line in lines for step in range(-NEAR, NEAR + 1)}
                if not any(near.isdisjoint(it.get(path, ())) for it in wanted):
                    return path
        return None


def _keys_by_line(path: str, text: str) -> list[list[str]]:
    """Return each line's values. In a shell script or in data, any word or line may be one."""
    lines, source = text.split("\n"), Source(path, text)
    keys = [[it.key for it in source.literals_in(line)] for line in source.lines]
    if is_source(path) and not path.endswith("sh"):
        return keys
    lines = [line.strip().lower() for line in lines]
    return [[*its, line, *_WORD.findall(line)] for its, line in zip(keys, lines, strict=True)]
