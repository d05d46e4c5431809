"""Text on its way to a forge: it does nothing there, holds no secret, and is known as ours.

The text from a forge goes through `visible`.
"""

import re
from typing import Protocol
from urllib.parse import quote, unquote

from executor.forge.hidden_text import visible as visible
from executor.forge.secrets import without_secrets as without_secrets
from executor.process.output import ESCAPE_CODES
from storage.terminal import printable, well_formed

# A space of no width. Unlike backticks, it also works in a title, in a commit message that the
# forge makes from a pull request, and on bots that search the raw text for their name.
BREAK = "\u200b"
# Each match ends where the break goes.
_REFERENCE = re.compile(
    r"""(?imx) (?<![a-z0-9])@(?=\S) | \#(?=[^\s\#a-z!]) | !(?=\d) | \bgh(?=-\d) | <(?=!--)
    | \bhttps?:(?=//\S{1,400}/(?:issues|pulls?)/\d)"""
)
_MARKUP = re.compile(
    r"""(?imx) <(?=[a-z/!?]) | &(?=\#?\w+;) | \](?=[(:]) | \[(?=\[) | \$(?=\$) | `(?=``) | ~(?=~~)
    | ^[ ]*(?=/[a-z])  # a command to a bot"""
)
_CODE_BLOCK = re.compile(r"(?ms)(^```\w*\n(?:(?!```).)*\n```$)")
_MARKER = re.compile(r"<!-- vc:(\S+) -->")


class Post(Protocol):
    """A comment, an issue or a pull request."""

    @property
    def author(self) -> str: ...

    @property
    def body(self) -> str: ...


def inert(text: str) -> str:
    """Return Markdown that reads the same, but mentions nobody, closes nothing and hides nothing.

    Secrets are removed, so shorten the text afterwards: half a secret is not recognised.
    """
    parts = _CODE_BLOCK.split(_plain(text))
    parts[::2] = [_MARKUP.sub(rf"\g<0>{BREAK}", prose) for prose in parts[::2]]
    # A block has to start its line, whatever the caller puts before it.
    return ("\n" if parts[1:] and not parts[0] else "") + "".join(parts)


def code_block(text: str) -> str:
    """Return a log as an inert block of code."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}\n{_plain(text)}\n{fence}"


def marker(key: str) -> str:
    return f"<!-- vc:{quote(key, safe=':/')} -->"


def marked(key: str, body: str) -> str:
    """Start the body with a hidden line, by which we find it again."""
    return f"{marker(key)}\n{body}"


def key_of(post: Post, login: str) -> str | None:
    """Return the key that we posted it with, or None if it is not ours.

    The login may be a maintainer's too, who may quote us; and anyone can copy a marker.
    """
    found = _MARKER.match(post.body)
    return unquote(found[1]) if found and post.author.lower() == login.lower() else None


def is_ours(post: Post, login: str) -> bool:
    return key_of(post, login) is not None


def _plain(text: str) -> str:
    uncoloured = ESCAPE_CODES.sub("", well_formed(text))
    return _REFERENCE.sub(rf"\g<0>{BREAK}", printable(without_secrets(uncoloured)))
