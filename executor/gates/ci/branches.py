"""Settle the conditions of a script that a matrix has made constant."""

import re
from fnmatch import fnmatchcase

WORD = r"""(?:"[\w .+-]*"|'[\w .+-]*'|[\w.+-]+)"""
BODY = r"(?:(?!\b(?:if|elif|else|fi)\b).)*?"  # with no other `if` in it
CHOICE = re.compile(
    rf"(?:^|(?<=[\s;]))if \[\[? (?P<left>{WORD}) (?P<sign>==?|!=) "
    rf"(?P<right>{WORD}|[\w.*-]+(?= \]\])) \]\]? *[;\n]"
    rf"\s*then\s(?P<then>{BODY})(?<=[\s;])"
    rf"(?:else\s(?P<otherwise>{BODY})(?<=[\s;])fi(?= *(?:$|[;\n]))|fi(?= *(?:$|[;\n]))|el(?=if ))",
    re.DOTALL,
)
CASE = re.compile(rf"\bcase ({WORD}) in\s((?:(?!\bcase\b|;&).)*?)\besac\b", re.DOTALL)


def settled(script: str) -> str:
    """Replace each `if` or `case` that compares plain words by the branch that it takes."""
    script = CASE.sub(_case_taken, script)
    while match := CHOICE.search(script):
        is_equal = _fits(match["left"], match["right"])
        holds = is_equal != (match["sign"] == "!=")
        start, end = script[: match.start()], script[match.end() :]
        if match[0].endswith("el"):  # an `elif` follows, which becomes the `else` or the `if`
            if holds:
                rest = re.match(
                    r"if (?:(?!\bif\b).)*?(?<=[\s;])fi(?= *(?:$|[;\n]))", end, re.DOTALL
                )
                if not rest:
                    break
                end = match["then"].strip("; \n") + end[rest.end() :]
            script = start + end
        else:
            taken = match["then" if holds else "otherwise"] or ""
            script = start + (taken.strip("; \n") or "true") + end
    return script


def _case_taken(case: re.Match[str]) -> str:
    for arm in case[2].split(";;"):
        patterns, _, body = arm.partition(")")
        if re.search(r"[$#(]", patterns):
            return case[0]
        if any(_fits(case[1], pattern.strip()) for pattern in patterns.split("|")):
            return body.strip("; \n") or "true"
    return "true"


def _fits(word: str, pattern: str) -> bool:
    return fnmatchcase(word.strip("\"'"), re.sub("[\"']", "", pattern))
