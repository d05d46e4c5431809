"""Lay out a commit's body: wrap its prose, and keep its lists, code and addresses whole."""

import re
import textwrap
from collections.abc import Callable, Iterator

from executor.landing.style import Subject

WIDTH = 72
ITEM = re.compile(r" *(?:[-*+]|\d{1,2}[.)]) +")
FENCE = "```"
# Markdown's headings and rules. Git takes the first for comments, and `---` for a message's end.
HEADING, RULE = re.compile(r"#{1,6} +(?=\S)"), re.compile(r"\s*[-*_=]{3,}\s*")
SENTENCE = re.compile(r"(?s).+?(?:(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?=\s|$)|(?=\n[\n*-])|$)")
NO_BREAK = "\0"


def wrapped(text: str, reword: Callable[[str], str] = str) -> str:
    """Wrap the text, after putting each paragraph or list item through `reword`."""
    blocks = (_filled(block, reword) if is_prose else block for block, is_prose in _blocks(text))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(blocks)).strip("\n")


def first_sentence(text: str) -> tuple[str, str]:
    """Split the text into its first sentence, as one line, and the rest."""
    found = SENTENCE.match(text := text.strip())
    return (" ".join(found[0].split()), text[found.end() :].strip()) if found else ("", "")


def without_subject(body: str, subject: str) -> str:
    """Drop a first line or sentence that only repeats the subject."""
    line, _, later_lines = body.strip().partition("\n")
    splits = [first_sentence(body), *([] if later_lines[:1].islower() else [(line, later_lines)])]
    return next((rest for first, rest in splits if says_the_same(first, subject)), body)


def says_the_same(one: str, other: str) -> bool:
    """Whether two lines differ only in a prefix, case, punctuation or their verb's tense."""
    words, others = (re.findall(r"\w+", Subject.parse(it).text.lower()) for it in (one, other))
    stems = {re.sub(r"(e?[sd]|e)$", "", word) for word in (*words[:1], *others[:1])}
    return words[1:] == others[1:] and len(stems) == 1


def _blocks(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each paragraph or list item as one line, with True, and any other line with False."""
    prose, is_fenced = "", False
    for line in map(str.rstrip, text.split("\n")):
        is_fence = line.lstrip().startswith(FENCE)
        is_indented = line.startswith(("    ", "\t")) and not ITEM.match(prose)
        is_verbatim = is_fenced or is_fence or is_indented or line.startswith(("|", ">", "$ "))
        is_fenced ^= is_fence
        is_break = is_verbatim or not line or RULE.fullmatch(line) or HEADING.match(line)
        if prose and (is_break or _starts_a_block(line, after=prose)):
            yield prose, True
            prose = ""
        if is_verbatim:
            yield line, False
        elif is_break:
            yield "" if RULE.fullmatch(line) else HEADING.sub("", line, count=1), False
        else:
            prose = f"{prose} {line.lstrip()}" if prose else line
    if prose:
        yield prose, True


def _starts_a_block(line: str, *, after: str) -> bool:
    ends_a_list = ITEM.match(after) and line[0].isupper()
    return bool(ITEM.match(line) or ends_a_list or line.startswith("BREAKING CHANGE:"))


def _filled(prose: str, reword: Callable[[str], str]) -> str:
    marker = found[0] if (found := ITEM.match(prose)) else ""
    # At the start of a line, `#12` would be a comment to git, and a dash would begin a list.
    words = re.sub(r" +(?=#|-+ )", NO_BREAK, reword(prose.removeprefix(marker).strip()))
    lines = textwrap.fill(
        words,
        WIDTH,
        initial_indent=marker,
        subsequent_indent=" " * len(marker),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return lines.replace(NO_BREAK, " ")
