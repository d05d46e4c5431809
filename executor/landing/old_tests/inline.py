"""Put back the tests that share a file with code or prose: Rust's modules, and doctests."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from posixpath import splitext
from textwrap import dedent, indent

from executor.configuration.settings import GateSettings
from executor.landing.guard.change import Change, File
from executor.landing.old_tests.mentions import is_mentioned

_DOCTEST = r"^[ \t]*>>> (?:(?!\"\"\"|''')[\s\S])*"
_IN_SOURCE = r"^if \(import\.meta\.vitest\) \{\n[\s\S]*?^\}"
_BLOCKS = {
    ".rs": (
        r"^([ \t]*)#\[cfg\(test\)\]\s*(#\[.*\]\s*)*(pub )?mod \w+ \{\n[\s\S]*?^\1\}",
        r"^[ \t]*//[/!] *```.*\n([ \t]*//[/!].*\n)*?[ \t]*//[/!] *```$",
    ),
    ".zig": (r"^test .*\{\n[\s\S]*?^\}",),
    **dict.fromkeys((".js", ".ts"), (_IN_SOURCE,)),
    **dict.fromkeys((".py", ".md", ".rst", ".txt"), (_DOCTEST,)),
}


def with_old_inline_tests(
    change: Change, paths: Collection[str], gates: Sequence[GateSettings]
) -> dict[str, File]:
    """Return the files whose tests were edited, each with its new code and its old tests.

    A block only ever replaces a block, so the code stays whole. One that has moved is left there.
    """
    paths = [it for it in paths if it in change.written and splitext(it)[1] in _BLOCKS]
    edited = change.old.texts([path for path in paths if change.had(path)])
    old = {path: text for path, text in edited.items() if _blocks(path, text)}
    if not old:
        return {}
    new = change.new.texts(paths)
    before, after = (
        {block.strip() for it, text in texts.items() for block in _blocks(it, text)}
        for texts in (old, new)
    )
    files, has_doctests = {}, cache(lambda: _has_doctests(change, gates))
    for path, old_text in old.items():
        text = new[path]
        for pattern in _BLOCKS[splitext(path)[1]]:
            gone = [it for it in _find(pattern, old_text) if it.strip() not in after]
            come = [it for it in _find(pattern, text) if it.strip() not in before]
            text = _swapped(text, come, gone)
        if text != new[path] and (has_doctests() or _DOCTEST not in _BLOCKS[splitext(path)[1]]):
            blob = change.git("hash-object", "-w", "--stdin", stdin=f"{text}\n")
            files[path] = File(change.written[path].mode, blob)
    return files


def _has_doctests(change: Change, gates: Sequence[GateSettings]) -> bool:
    """Whether anything runs Python's examples, which are otherwise only documentation."""
    is_in_a_gate = any("doctest" in gate.run for gate in gates)
    return is_in_a_gate or is_mentioned(change.git, {"doctest", "xdoctest"}, change.old.commit)


def _blocks(path: str, text: str) -> list[str]:
    return [block for pattern in _BLOCKS[splitext(path)[1]] for block in _find(pattern, text)]


def _find(pattern: str, text: str) -> list[str]:
    return [match[0].rstrip() for match in re.finditer(pattern, text, re.MULTILINE)]


def _swapped(text: str, come: list[str], gone: list[str]) -> str:
    """Put each block that is gone in the place of the new one that is most like it."""
    for old in gone[: len(come)]:
        new = min(come, key=lambda it: len({*it.split()} ^ {*old.split()}))
        come.remove(new)
        margin = new.removesuffix(new.lstrip())
        text = text.replace(new, indent(dedent(old), margin), 1)
    return text
