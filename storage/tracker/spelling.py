"""Match a word that was written with other separators, in another case or with a typo."""

from collections.abc import Collection

_NO_SEPARATORS = str.maketrans("", "", "-_ .:")


def squashed(word: str) -> str:
    return word.lower().translate(_NO_SEPARATORS)


def closest(word: str, known: Collection[str], min_likeness: float) -> str | None:
    """Return the `known` word (all are squashed) that is most like this one, if any is close."""
    if squashed(word) in known:
        return squashed(word)
    from difflib import get_close_matches  # an ordinary `bd create` does not pay for this

    return next(iter(get_close_matches(squashed(word), known, 1, min_likeness)), None)
