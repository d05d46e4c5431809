"""Extract the commands of a shell script, loosely enough that no script is an error."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from posixpath import basename

_TOKEN = re.compile(r"""#.*|[;&|()`\n]|(?:"[^"]*"|'[^']*'|[^\s;&|()`])+""")
_OWN_FOLDER = re.compile(r"""\$\(dirname [^)]*\)|\$\{?[A-Z_]*(DIR|ROOT|PWD)\}?(?=["/])""")
_PREFIX = re.compile(
    r"\w+=.*|-.*|\d+[smh]?|[!{]|if|then|elif|else|do|while|until|exec|env|time|timeout|nice"
    r"|xvfb-run|cross-env|npx|bunx|uvx|uv|poetry|pdm|pipenv|hatch|bundle|run",
    re.DOTALL,
)
_OPTIONS_WITH_A_VALUE = ("--with", "--group", "--extra", "--python", "--project", "--env-file")


def commands(script: str) -> Iterator[list[str]]:
    """Yield each command's words, without leading keywords and wrappers such as `uv run`."""
    words: list[str] = []
    for token in [*_TOKEN.findall(_OWN_FOLDER.sub(".", script.replace("\\\n", " "))), "\n"]:
        if token[0] not in "#;&|()`\n":
            words.append(re.sub(r"""(["'])(.*?)\1""", r"\2", token, flags=re.DOTALL))
            continue
        values = {n + 1 for n, word in enumerate(words) if word in _OPTIONS_WITH_A_VALUE}
        kept = (word for n, word in enumerate(words) if n not in values)
        if command := list(dropwhile(_PREFIX.fullmatch, kept)):
            yield command
        words = []


def is_shell_script(path: str, text: str) -> bool:
    if text.startswith("#!"):
        return bool(re.match(r"#!.*\b(ba|da|z|k)?sh\b", text))
    return path.endswith((".sh", ".bash")) or "." not in basename(path)


def option(words: list[str], *names: str) -> str | None:
    """Return the value of an option, given as `-C web` or as `--prefix=web`."""
    for word, following in zip(words, [*words[1:], None], strict=False):
        name, equals, value = word.partition("=")
        if name in names:
            return value if equals else following
    return None
