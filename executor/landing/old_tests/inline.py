"""Put back the tests that share a file with code or prose: Rust's modules, and doctests."""

import re
from collections.abc import Callable, Collection, Sequence
from posixpath import splitext
from textwrap import dedent, indent
from typing import NamedTuple

from executor.configuration.settings import GateSettings
from executor.landing.guard.change import Change, File
from executor.landing.old_tests.mentions import is_mentioned

MOST_COMPARED = 50  # new blocks for each old one, which keeps the time linear


class _Kind(NamedTuple):
    suffixes: tuple[str, ...]
    block: str
    at_the_end: Callable[[str, int], str]  # makes the nth deleted block run at its file's end
    needs_doctest: bool = False


def _as_it_is(block: str, _number: int) -> str:
    return block


def _as_rust_module(block: str, number: int) -> str:
    return re.sub(r"mod \w+", f"mod old_tests_{number}", block, count=1)


def _as_rust_docs(block: str, number: int) -> str:
    return f"{block.replace('//!', '///')}\n#[cfg(doctest)]\nmod old_example_{number} {{}}"


def _as_docstring(block: str, number: int) -> str:
    return f'def _old_example_{number}():\n    r"""\n{indent(block, "    ")}\n    """'


_DOCTEST = r"^[ \t]*>>> (?:(?!\"\"\"|''')[\s\S])*"
_RUST_MODULE = (
    r"^([ \t]*)#\[cfg\((all\()?test\b.*\]\s*(#\[.*\]\s*)*(pub\S* )?mod \w+ \{\n[\s\S]*?^\1\}"
)
_RUST_FUNCTION = r"^#\[(\w+::)*test\b.*\]\s*(#\[.*\]\s*)*(async )?fn .*\{\n[\s\S]*?^\}"
_RUST_EXAMPLE = r"^[ \t]*//[/!] *```.*\n([ \t]*//[/!].*\n)*?[ \t]*//[/!] *```$"
_KINDS = (
    _Kind((".rs",), _RUST_MODULE, _as_rust_module),
    _Kind((".rs",), _RUST_FUNCTION, _as_it_is),
    _Kind((".rs",), _RUST_EXAMPLE, _as_rust_docs),
    _Kind((".zig",), r"^test .*\{\n[\s\S]*?^\}", _as_it_is),
    _Kind((".js", ".ts"), r"^if \(import\.meta\.vitest\) \{\n[\s\S]*?^\}", _as_it_is),
    _Kind((".py",), _DOCTEST, _as_docstring, needs_doctest=True),
    _Kind((".md", ".rst", ".txt"), _DOCTEST, _as_it_is, needs_doctest=True),
)


class _Block(NamedTuple):
    path: str
    text: str

    def distance(self, other: "_Block") -> int:
        return len({*self.text.split()} ^ {*other.text.split()})


def with_old_inline_tests(
    change: Change, paths: Collection[str], gates: Sequence[GateSettings]
) -> dict[str, File]:
    """Return the files whose tests were edited or deleted, each with new code and old tests."""
    suffixes = {suffix for kind in _KINDS for suffix in kind.suffixes}
    paths = [path for path in paths if splitext(path)[1] in suffixes]
    old = change.old.texts([path for path in paths if change.had(path)])
    if not (kinds := [kind for kind in _KINDS if _blocks(kind, old)]):
        return {}
    new = change.new.texts([path for path in paths if path in change.written])
    texts = dict(new)
    for kind in kinds:
        before, after = _blocks(kind, old), _blocks(kind, texts)
        gone = _without(before, after)
        if gone and (not kind.needs_doctest or _has_doctests(change, gates)):
            _put_back(kind, gone, _without(after, before), texts)
    return {
        path: File(
            change.written[path].mode, change.git("hash-object", "-w", "--stdin", stdin=f"{text}\n")
        )
        for path, text in texts.items()
        if text != new[path]
    }


def _put_back(kind: _Kind, gone: list[_Block], come: list[_Block], texts: dict[str, str]) -> None:
    """Put each old block in the place of its successor, wherever that is, or else at the end."""
    for number, old in enumerate(gone):
        nearby = [it for it in come if it.path == old.path][:MOST_COMPARED]
        alike = [it for it in come[:MOST_COMPARED] if old.distance(it) < len({*old.text.split()})]
        if new := min(nearby or alike, key=old.distance, default=None):
            come.remove(new)
            margin = new.text.removesuffix(new.text.lstrip())
            restored = indent(dedent(old.text), margin)
            texts[new.path] = texts[new.path].replace(new.text, restored, 1)
        elif old.path in texts:
            texts[old.path] += f"\n\n{kind.at_the_end(dedent(old.text), number)}"


def _has_doctests(change: Change, gates: Sequence[GateSettings]) -> bool:
    """Whether anything runs Python's examples, which are otherwise only documentation."""
    is_in_a_gate = any("doctest" in gate.run for gate in gates)
    return is_in_a_gate or is_mentioned(change.git, {"doctest", "xdoctest"}, change.old.commit)


def _blocks(kind: _Kind, texts: dict[str, str]) -> list[_Block]:
    return [
        _Block(path, match[0].rstrip())
        for path, text in texts.items()
        if path.endswith(kind.suffixes)
        for match in re.finditer(kind.block, text, re.MULTILINE)
    ]


def _without(blocks: list[_Block], others: list[_Block]) -> list[_Block]:
    """A block that has only moved, or is indented anew, is still the same."""
    known = {dedent(it.text) for it in others}
    return [it for it in blocks if dedent(it.text) not in known]
