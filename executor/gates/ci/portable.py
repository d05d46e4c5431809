"""Rewrite what a command takes for granted on CI's machine, so that it runs in any clone."""

import posixpath
import re
import shlex

WORKSPACE = re.compile(r"\$\{?(?:GITHUB_WORKSPACE|CI_PROJECT_DIR)\b\}?")
# Variables for CI's own machine, its logs or its choice of interpreter.
FOR_CI_ONLY = re.compile(
    r"(?:PATH|HOME|CI|TERM|UV_PYTHON.*|UV_SYSTEM_PYTHON|NOXFORCEPYTHON"
    r"|RUSTC_WRAPPER|GIT_.*|RUFF_OUTPUT_FORMAT|.*COLORS?)$"
)
REPORTING = re.compile(
    r" (?:--colou?r[= ]always|--shepherd(?!\S)|--?python[= ](?:pypy)?[\d.]+t?(?!\S)|--(?:error-"
    r"|output-|out-)?format[= ]github\S*"
    r"|\| *cs2pr[^'\"\n]*|>>? *\"?\$\{?GITHUB_STEP_SUMMARY\}?\"?)"
)
TOX = re.compile(r"\btox(?: run| r)?(?=$| -)")
BASH_ONLY = re.compile(r"\[\[|<\(|<<<|&>|\|&|\w=\(|\bsource |\{\w*,\w+\}|\$\{\w+(?:\[|//|\^|,)")
TOOLS = {  # each way to install a named tool, and the same with the checkout's .venv as its place
    r"(?:(?:python[\d.]* -m )?pip[3x]?|uv pip|uv tool) install": "python3 -m pip install",
    r"go install": 'GOBIN="$PWD/{top}/.venv/bin" go install',
    r"cargo install": "cargo install --root {top}/.venv",
    r"npm (?:install|i)(?=.* (?:-g|--global)\b)": "npm install --prefix {top}/.venv",
}


def folder(current: str, target: str) -> str:
    if WORKSPACE.match(target):
        return posixpath.normpath(WORKSPACE.sub(".", target))
    return posixpath.normpath(posixpath.join(current, target))


def variables(env: dict[str, str]) -> dict[str, str]:
    """Keep the variables whose values hold anywhere."""
    return {
        name: value
        for name, value in env.items()
        if re.fullmatch(r"[A-Za-z_]\w*", name) and "$" not in value and not FOR_CI_ONLY.match(name)
    }


def command(script: str, env: dict[str, str], cwd: str) -> tuple[str, dict[str, str]]:
    """Return the command, with plain variables written out, and the variables left to pass."""
    env = dict(env)

    def value(match: re.Match[str]) -> str:
        known = env.get(match[1] or match[2], "$")
        return known if re.fullmatch(r"[\w ./=,:@+-]*", known) else match[0]

    script = re.sub(r"\$(?:\{(\w+)\}|(\w+))", value, REPORTING.sub("", script))
    script = re.sub(r" *\|\| *(?:export )?\w+=\S*$", "", script)  # CI notes the failure for later
    script = WORKSPACE.sub("$PWD" if cwd == "." else f"$PWD/{posixpath.relpath('.', cwd)}", script)
    if TOX.search(script) and " install " not in script:
        chosen = env.pop("TOXENV", None) or env.pop("TOX_ENV", None) or "py"
        script = in_tox(script, chosen) if is_plain_tox(script) else script
        script = re.sub(r"(?<![\w.])(?:py3[\d.]*|3\.\d+)\b", "py", script)  # whichever is installed
    return script.strip(), env


def is_plain_tox(script: str) -> bool:
    """Whether a command runs tox, and leaves the choice of environments to it."""
    chooses = re.search(r" -[efm]", script.partition("tox")[2])
    return bool(TOX.search(script)) and " install " not in script and not chooses


def in_tox(script: str, environment: str) -> str:
    return TOX.sub(lambda match: f"{match[0]} -e {shlex.quote(environment)}", script)


def for_sh(script: str) -> str:
    """Keep the meaning that a script has in CI, where bash stops at the first failure."""
    if re.search(r"\| *tee\b", script):
        return f"bash -eo pipefail -c {shlex.quote(script)}"
    return (
        f"bash -ec {shlex.quote(script)}" if "\n" in script or BASH_ONLY.search(script) else script
    )


def install(script: str, top: str) -> tuple[str, bool]:
    """Return the command for an install step, and whether it adds a named tool."""
    for pattern, local in TOOLS.items():
        if match := re.match(pattern, script):
            rest = re.sub(r" --(?:user|system|break-system-packages)\b", "", script[match.end() :])
            rest = re.sub(r" --with(?=\s)", "", REPORTING.sub("", rest))
            of_project = re.search(r""" (?:-[re]|--group|--requirement|["']?\.)""", rest)
            return local.format(top=top).replace("/./", "/") + rest, not of_project
    return script, False
