"""Split shell scripts well enough to see which programs they run."""

import re
from collections.abc import Iterator
from itertools import dropwhile

QUOTED = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\""""
TOKEN = re.compile(
    rf"(?<!\S)#[^\n]*|&&|\|\||\d?>&\d|&>|[\n;|&()`]|(?:\$\{{\{{.*?\}}\}}|{QUOTED}"
    r"|[^\s;|&()`])+?(?=[\s;|&()`]|$)",
    re.DOTALL,
)
SEPARATORS = {"&&", "||", "\n", ";", "|", "&", "(", ")", "`"}
OPENING = {"if", "for", "while", "until", "case", "{"}
CLOSING = {"fi", "done", "esac", "}"}
FAILS_LATER = re.compile(r'\bdone\b.*\bexit "?\$\{?\w|\|\| *\w+=\S+\s+done\b', re.DOTALL)
FUNCTION = re.compile(r"(?<![\w-])(?:function +([\w-]+)|([\w-]+) *\(\))[ ()]*\s*\{")
NO_COMMANDS = re.compile(  # the text of a here-document, the patterns of `case`, and arithmetic
    r"""(?<!<)<<-? *["']?(\w+)["']?.*?\n\s*\1\b|(?:\bcase \S+ in|;;)\s+[^()\n;]+\)"""
    r"|\(\(.*?\)\)|\[\[ .*? \]\]|\w=\(.*?\)",
    re.DOTALL,
)
BEFORE_A_PROGRAM = re.compile(
    r"if|then|else|elif|do|while|until|!|\{|time|exec|env|nice|timeout|xargs|-.*|\d+\w?|\w+=.*"
)
BUILT_IN = re.compile(
    r"fi|done|esac|for|case|function|cd|pushd|popd|export|unset|set|shopt|local|declare|read|eval"
    r"|source|exit|return|break|continue|shift|trap|wait|command|type|hash|ulimit|umask|mapfile"
)
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
# What starts another program: its name, then options, of which the listed ones take a value.
LAUNCHER = re.compile(
    r"(?:if|then|else|elif|do|while|until|!|\{|time|exec|eval|shell|source|\."
    r"|find(?: \S+)*? -exec(?:dir)?|env|nice|timeout \d\w*|xargs|xvfb-run|npx|bunx|uvx"
    r"|cross-env|dotenv|c8|nyc|(?:uv|uv tool|poetry|pipenv|pipx|rye|pixi|coverage) run"
    r"|(?:bundle|npm|pnpm|yarn|composer|mise) (?:exec|dlx)|go tool|python[\d.]*|php|(?:ba)?sh"
    r"|ruby(?=(?: -\S+)* (?:bin|exe)/(?:rake|rails|rspec)))"
    r"(?: (?:--(?:(?:only-|no-)?group|extra|with|python|from|spec|package|project|directory|source)"
    r"|-[pWXd]|-\w*o) \S+| -\S*)* (?=\S)"
)


def is_indivisible(script: str) -> bool:
    """A here-document holds no commands; a loop may fail, and a function run, by a later line."""
    return "<<" in script or bool(FAILS_LATER.search(script) or FUNCTION.search(script))


def statements(script: str) -> list[str]:
    """Split a script into the commands that must each succeed. A block stays in one piece."""
    script = re.sub(r"[ \t]*\\\n\s*", " ", script)
    if is_indivisible(script):
        return [script.strip()]
    found, start, depth, previous = [], 0, 0, "\n"
    for match in TOKEN.finditer(script + "\n"):
        token = match[0]
        if previous in SEPARATORS or previous in ("then", "do", "else"):
            depth += (token in OPENING) - (token in CLOSING)
        if "case " not in script[start : match.end()]:
            depth += (token == "(") - (token == ")")
        row = script[start:].partition("\n")[0]
        ends = token == "\n" and previous not in ("&&", "||", "|")
        is_conditional = "||" in row or row.lstrip().startswith(("[", "test "))
        if depth <= 0 and (
            ends or token[0] == "#" or token == ";" or (token == "&&" and not is_conditional)
        ):
            found.append(script[start : match.start()].strip())
            start = match.end()
        previous = token
    return list(filter(None, [*found, script[start:].strip()]))


def commands(script: str) -> Iterator[list[str]]:
    """Yield the words of each simple command, those in substitutions included."""
    words: list[str] = []
    for token in TOKEN.findall(script.replace("\\\n", " ") + "\n"):
        if token in SEPARATORS:
            if words:
                yield words
            words = []
        elif token[0] != "#" and (words or not ASSIGNMENT.match(token)):
            words.append(re.sub(r"""["']""", "", token))
        if token not in SEPARATORS and token[0] not in "#'":
            for inner in re.findall(r"\$\(([^()]*)\)|`([^`]*)`", token):
                yield from commands("".join(inner))


def started(script: str) -> Iterator[str]:
    """Yield the programs that the shell looks for on PATH."""
    functions = set(map("".join, FUNCTION.findall(script)))
    for words in commands(NO_COMMANDS.sub("\n", script)):
        name = next(dropwhile(BEFORE_A_PROGRAM.fullmatch, words), "")
        is_program = re.fullmatch(r"\w[\w.+-]*", name) and not BUILT_IN.fullmatch(name)
        if is_program and name not in functions:
            yield name


def with_values(script: str) -> str:
    """Write out the variables that a script sets to plain words."""
    values = dict(re.findall(r"""\b(\w+)=["']?([\w./-]+)["']?(?:;|$)""", script, re.MULTILINE))
    return re.sub(r"\$(?:\{(\w+)\}|(\w+))", lambda m: values.get(m[1] or m[2], m[0]), script)


def launched(words: list[str]) -> list[str]:
    """Drop launchers such as `uv run` or `npx`, leaving the program that does the work."""
    while " " not in words[0] and (match := LAUNCHER.match(line(words))):
        rest = words[match[0].count(" ") :]
        while rest and ASSIGNMENT.match(rest[0]):
            rest = rest[1:]
        if not rest:
            break
        words = rest
    return words


def line(words: list[str]) -> str:
    """Join a command's words for matching, without the program's folder, prefix and version."""
    program = re.sub(r"^\$\{\w+\}|@.*|\.phar$|-\d+$", "", words[0].rpartition("/")[2])
    return " ".join([program, *words[1:]])[:1000]
