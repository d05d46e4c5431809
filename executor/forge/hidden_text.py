"""Remove from Markdown what a reader of its page does not see, and so cannot have approved."""

import html
import re
import unicodedata

from markdown_it import MarkdownIt

MOST_MARKUP = 500  # tags and links in a paragraph: each unclosed one is read to the paragraph's end
TOO_MUCH_MARKUP = f"(A paragraph with over {MOST_MARKUP} tags and links is left out.)\n"
_PARSER = MarkdownIt("commonmark", {"inline_definitions": True}).disable("inline")
_BLANK_LETTERS = re.compile(
    "[\u034f\u115f\u1160\u3164\uffa0\ufe00-\ufe0d\U000e0000-\U000e0fff]"
    "|(?<=[\ufe0e\ufe0f])[\ufe0e\ufe0f]"
)
_ATTRIBUTES = r"""(?:\s+[\w:.-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+))?)*\s*/?"""
_UNSHOWN = "script|style|template|noscript|noembed|noframes|iframe|object|title|rp|video|audio"
_HTML = rf"""<!--.*?--> | <\?.*?\?> | <!\[CDATA\[.*?\]\]> | <![a-z][^>]*>
    | <(?P<tag>(?:{_UNSHOWN})\b|\w+\b(?=[^<>]*(?:\shidden\b|display:\s*none))).*?</(?P=tag)\s*>
    | <img\s[^<>]*?\bsrc=["']?(?P<source>[^\s"'<>]+)["']?{_ATTRIBUTES}>
    | </?[a-z][a-z\d-]*{_ATTRIBUTES}> | (?P<entity>&\#?\w+;)"""
_IN_HTML = re.compile(rf"(?isx) {_HTML} | <!--.* | <[!?/a-z][^>]*>?")
_IN_PROSE = re.compile(
    rf"""(?isx) (?P<shown> \\. | (?P<ticks>`+)(?!`)(?:(?!\n\s*\n).)*?(?<!`)(?P=ticks)(?!`) | `+ )
    | {_HTML}
    | (?P<image>!\[)(?:[^\[\]]|\[[^\]]*\])*(?=\][(\[])  # an image's description
    | \[\s*\]\([^)]*\)  # a link without words
    | (?P<link>\]\(\s*[^\s)]*)\s+(?:"[^"]*"|'[^']*'|\([^)]*\))\s*(?=\))  # a link's title"""
)
_FOOTNOTE = re.compile(r"(?ms)^ {0,3}(\[\^[^\]\s]+\]):.*?(?=^ {0,3}\[\^|\Z)")
_TABLE_RULE = re.compile(r"(?m)(?<=\n)(?=.*\|)(?=.*-)[ >]*+[ |:-]+$")


def visible(text: str) -> str:
    """Remove comments, tags, descriptions, titles and invisible characters. Code stays whole."""
    source = re.sub(r"\r\n?", "\n", text)
    lines = [f"{line}\n" for line in source.split("\n")]
    # Parsed as the forge gets it: an invisible character can decide what is code.
    for block in _PARSER.parse(source):
        if not block.map or block.nesting:
            continue
        start, end = block.map
        shown = "".join(lines[start:end])
        if block.type == "html_block" and shown.rfind("<!--") > shown.rfind("-->"):
            del lines[end:]  # an unclosed comment hides the rest of the page
        if block.type in ("inline", "html_block") and len(re.findall("[<[]", shown)) > MOST_MARKUP:
            shown = TOO_MUCH_MARKUP
        elif block.type == "inline":
            shown = _without_unused_footnotes(_without_extra_cells(shown), source)
            shown = _IN_PROSE.sub(_what_shows, shown)
        elif block.type == "html_block":
            shown = _IN_HTML.sub(_what_shows, shown)
        elif block.type == "fence":  # after the language, the first line is not shown
            shown = re.sub(r"([`~]{3,} *[\w+#-]{0,20}).*", r"\1", shown, count=1)
        elif block.type == "definition":
            label = f"[{block.meta['label']}]"
            is_used = source.lower().count(label.lower()) > 1 and "://" in block.meta["url"]
            shown = f"{label}: {block.meta['url']}\n" if is_used else ""
        lines[start:end] = [shown, *[""] * (end - start - 1)]
    return _legible("".join(lines)).strip()


def _without_unused_footnotes(paragraph: str, source: str) -> str:
    return _FOOTNOTE.sub(lambda it: it[0] if source.count(it[1]) > 1 else "", paragraph)


def _without_extra_cells(paragraph: str) -> str:
    """A table shows no more cells in a row than its heading has."""
    if not (rule := _TABLE_RULE.search(paragraph)):
        return paragraph
    columns = len(re.findall("-+", rule[0]))
    row = rf"(?m)^([ >]*+\|?+(?:(?:\\.|[^|\n])*+\|){{{columns}}}).+"
    return paragraph[: rule.end()] + re.sub(row, r"\1", paragraph[rule.end() :])


def _what_shows(found: re.Match[str]) -> str:
    if entity := found.groupdict().get("entity"):
        return entity if _legible(html.unescape(entity)) else ""
    return "".join(found.groupdict().get(it) or "" for it in ("shown", "link", "image", "source"))


def _legible(text: str) -> str:
    return "".join(filter(_takes_room, _BLANK_LETTERS.sub("", text)))


def _takes_room(character: str) -> bool:
    return character in "\n\t" or unicodedata.category(character) not in ("Cc", "Cf", "Cs")
