"""Settle the conditions of a script that a matrix has made constant."""

import re

WORD = r"""(?:"[\w .+-]*"|'[\w .+-]*'|[\w.+-]+)"""
BODY = r"(?:(?!\b(?:if|elif|else|fi)\b).)*?"  # with no other `if` in it
CHOICE = re.compile(
    rf"(?:^|(?<=[\s;]))if \[\[? (?P<left>{WORD}) (?P<sign>==?|!=) (?P<right>{WORD}) \]\]? *[;\n]"
    rf"\s*then\s(?P<then>{BODY})(?<=[\s;])"
    rf"(?:else\s(?P<otherwise>{BODY})(?<=[\s;])fi(?= *(?:$|[;\n]))|fi(?= *(?:$|[;\n]))|el(?=if ))",
    re.DOTALL,
)


def settled(script: str) -> str:
    """Replace each `if` that compares two plain words by the branch that it takes."""
    while match := CHOICE.search(script):
        is_equal = match["left"].strip("\"'") == match["right"].strip("\"'")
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
