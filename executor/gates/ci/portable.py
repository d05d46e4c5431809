"""Rewrite what a command takes for granted on CI's machine, so that it runs in any clone."""

import posixpath
import re
import shlex

WORKSPACE = re.compile(r"\$\{?(?:GITHUB_WORKSPACE|CI_PROJECT_DIR)\b\}?")
# Variables for CI's own machine, its logs or its choice of interpreter.
FOR_CI_ONLY = re.compile(
    r"(?:PATH|HOME|CI|TERM|UV_PYTHON.*|UV_SYSTEM_PYTHON|NOXFORCEPYTHON"
    r"|RUSTC_WRAPPER|GIT_.*|RUFF_OUTPUT_FORMAT|.*COLORS?|CIBW_.*|.*_COMPILER_LAUNCHER"
    r"|PIP_(?:DISABLE_PIP_VERSION_CHECK|NO_\w*WARN\w*))$"
)
REPORTING = re.compile(
    r" (?:--colou?r[= ]always|--shepherd(?!\S)|--?python[= ](?:pypy)?[\d.]+t?(?!\S)|--(?:error-"
    r"|output-|out-)?format[= ]github\S*"
    r"|--skip-pkg-install"
    r"|--scan(?!\S)|--installpkg[= ](?:\"?\$\(.*?\)\"?|`.*?`|\S+)|-D ?\w+_COMPILER_LAUNCHER=\S+"
    r"|\| *cs2pr[^'\"\n]*|>>? *\"?\$\{?GITHUB_STEP_SUMMARY\}?\"?)"
)
TOX = re.compile(r"\btox(?: run| r)?(?=$| -)")
# An interpreter in the name of a tox environment, written out or left to CI's matrix.
INTERPRETER = re.compile(
    r"(?<![\w.])(?:(?:py)?py3[\d.]*t?\b|3\.\d+t?\b|(?:py)?(?:\$\([^()]*(?i:python|3\.\d)[^()]*\)"
    r"|\$\{\{ *matrix\.py[\w-]* *\}\}|\$\{\w*PYTHON\w*\}|\$\w*PYTHON\w*))"
)
PINNED_COMPILER = re.compile(r"(?<![\w/-])(gcc|g\+\+|clang(?:\+\+)?)-\d+\b")
SAME_WORK = {  # what only CI can run, and what does its checking in a clone
    r"\bmix coveralls\.(?:github|post|travis|circle)\b": "mix test",
    r"--from-ref[= ](?:\$\{\{.*?\}\}|\S)+ --to-ref[= ](?:\$\{\{.*?\}\}|\S)+": "--all-files",
    r"(?:~|\$HOME)/\.(?:config/)?composer/vendor/bin/": "",  # see TOOLS
    r"\bcross(?= \w+ [^;&|\n]*--target[ =]x86_64-unknown-linux-gnu\b)": "cargo",
    r"(\btox\b.*) --py[= ]\S+": r"\1 -e py",
    # A copy would not follow the agent's changes, and no wheel is built before the set-up.
    r"""(\bpip3? install(?: \S+)*?)(?<! -e)(?<! --editable) (["']?)"""
    r"""(?:\./?|(?:\./)?dist/\S*\.(?:whl|tar\.gz))(?=[\["' ]|$)""": r"\1 -e \2.",
}
CHECK_FLAGS = {  # what rewrites files, and the same as a check
    r"\b(prettier\b.*) (?:--write|-w)\b": r"\1 --check",
    r" --(?:fix|write|auto-?correct(?:-all)?)(?!\S)": "",
    r"\b(rubocop\b.*) -[aA]\b": r"\1",
    r"\b(black|isort|(?:ruff|mix) format|(?:cargo(?: \+\S+)?|deno) fmt)(?!\S)": r"\1 --check",
    r"\b(php-cs-fixer\S* fix)\b": r"\1 --dry-run",
    r"\b(pint)(?!\S)": r"\1 --test",
    r"\b(dotnet format)\b(.*)": r"\1\2 --verify-no-changes",
}
BASH_ONLY = re.compile(r"\[\[|<\(|<<<|&>|\|&|\w=\(|\bsource |\{\w*,\w+\}|\$\{\w+(?:\[|//|\^|,)")
# Options that choose where, and with which Python, CI installs a tool. pip knows few of them.
FOR_CI_INSTALLER = re.compile(
    r" --(?:(?:python(?:-preference)?|link-mode|resolution|suffix)[= ]\S+|with[= ]"
    r"|(?:user|system|break-system-packages|(?:no-)?managed-python|include-deps|reinstall|refresh"
    r"|native-tls|no-progress|compile-bytecode|preview)(?!\S))"
)
TOOLS = {  # each way to install a named tool, and the same with the checkout's .venv as its place
    r"(?:(?:python[\d.]* -m )?pip[3x]?|uv pip|uv tool) install": "python3 -m pip install",
    r"go install": 'GOBIN="$PWD/{top}/.venv/bin" go install',
    r"composer global require": 'COMPOSER_HOME="$PWD/{top}/.venv/composer" '
    'COMPOSER_BIN_DIR="$PWD/{top}/.venv/bin" composer global require --no-interaction',
    r"cargo install": "cargo install --root {top}/.venv",
    r"(?:p?npm|bun) (?:install|i)(?=.* (?:-f?gf?|--global)\b)": "npm install --prefix {top}/.venv",
}


def folder(current: str, target: str) -> str:
    if WORKSPACE.match(target):
        return posixpath.normpath(WORKSPACE.sub(".", target))
    return posixpath.normpath(posixpath.join(current, target))


def variables(env: dict[str, str]) -> dict[str, str]:
    """Keep the variables whose values hold anywhere."""
    return {
        name: PINNED_COMPILER.sub(r"\1", value)
        for name, value in env.items()
        if re.fullmatch(r"[A-Za-z_]\w*", name) and "$" not in value and not FOR_CI_ONLY.match(name)
    }


def command(script: str, env: dict[str, str], cwd: str) -> tuple[str, dict[str, str]]:
    """Return the command, with plain variables written out, and the variables left to pass."""
    env = dict(env)

    def value(match: re.Match[str]) -> str:
        known = env.get(match[1] or match[2], "$")
        return known if re.fullmatch(r"[\w ./=,:@+-]*", known) else match[0]

    script = with_same_work(re.sub(r"\$(?:\{(\w+)\}|(\w+))", value, script))
    script = PINNED_COMPILER.sub(r"\1", script)
    script = re.sub(r" *\|\| *(?:export )?\w+=\S*$", "", script)  # CI notes the failure for later
    script = WORKSPACE.sub("$PWD" if cwd == "." else f"$PWD/{posixpath.relpath('.', cwd)}", script)
    if TOX.search(script) and " install " not in script:
        chosen = env.pop("TOXENV", None) or env.pop("TOX_ENV", None) or "py"
        script = in_tox(script, chosen) if is_plain_tox(script) else script
        script = re.sub(r" --python[= ]\S*?\$(?:\{\{.*?\}\})?\S*", "", script)
        script = INTERPRETER.sub("py", script)  # whichever is installed
        # No listed environment has the factor `py`, but one of that name can be asked for.
        script = re.sub(r"(?<= )-f (py(?:[ -][a-z]\w*)*)(?![\w.])", _as_environment, script)
    return script.strip(), env


def _as_environment(factors: re.Match[str]) -> str:
    return f"-e {factors[1].replace(' ', '-')}"


def with_same_work(script: str) -> str:
    return _rewritten(REPORTING.sub("", script), SAME_WORK)


def as_check(script: str) -> str:
    """Make a formatter or a linter report what it would have rewritten."""
    return _rewritten(script, CHECK_FLAGS)


def _rewritten(script: str, rules: dict[str, str]) -> str:
    for pattern, replacement in rules.items():
        script = re.sub(pattern, replacement, script)
    return script


def is_plain_tox(script: str) -> bool:
    """Whether a command runs tox, and leaves the choice of environments to it."""
    chooses = re.search(r" (?:-[efm]|--py\b)", script.partition("tox")[2])
    return bool(TOX.search(script)) and " install " not in script and not chooses


def in_tox(script: str, environment: str) -> str:
    return TOX.sub(lambda match: f"{match[0]} -e {shlex.quote(environment)}", script)


def for_sh(script: str) -> str:
    """Keep the meaning that a script has in CI, where bash stops at the first failure."""
    if re.search(r"\| *tee\b", script):
        return f"bash -eo pipefail -c {shlex.quote(script)}"
    needs_bash = re.search(r"\n|(?<!\\);", script) or BASH_ONLY.search(script)
    return f"bash -ec {shlex.quote(script)}" if needs_bash else script


def is_tool_install(script: str) -> bool:
    return any(re.match(pattern, script) for pattern in TOOLS)


def install(script: str, top: str) -> tuple[str, bool]:
    """Return the command for an install step, and whether it adds a named tool."""
    for pattern, local in TOOLS.items():
        if match := re.match(pattern, script):
            rest = REPORTING.sub("", script[match.end() :])
            if "pip" in local:
                rest = re.sub(r" {2,}", " ", FOR_CI_INSTALLER.sub(" ", rest)).rstrip()
            of_project = re.search(r""" (?:-[re]|--group|--requirement|["']?\.)""", rest)
            return local.format(top=top).replace("/./", "/") + rest, not of_project
    return script, False
