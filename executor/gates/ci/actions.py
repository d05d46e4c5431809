"""What well-known GitHub actions do, as shell commands."""

import re

PIP = "pip install"
# `{name|default}` is one of the action's inputs. If that is given, `{name?words}` puts the words
# before it, and `{name!words}` in its place.
COMMANDS = {
    "actions-rs/cargo": "cargo {command|} {args|}",
    "actions-rs/clippy-check": "cargo clippy {args|}",
    "actions-rust-lang/rustfmt": "cargo fmt --all --check",
    "astral-sh/ruff-action": f"{PIP} ruff\nruff {{args|check}} {{src|}}",
    "chartboost/ruff-action": f"{PIP} ruff\nruff {{args|check}} {{src|}}",
    "codespell-project/actions-codespell": f"{PIP} codespell\ncodespell {{path|}} "
    "{skip?--skip=} {ignore_words_list?-L } {ignore_words_file?-I }",
    "coactions/setup-xvfb": "xvfb-run {run|}",
    "crate-ci/typos": "typos {config?--config } {files|}",
    "dominikh/staticcheck-action": "staticcheck ./...",
    "golangci/golangci-lint-action": "golangci-lint run {args|}",
    "gradle/gradle-build-action": "{arguments?./gradlew }",
    "hynek/build-and-inspect-python-package": f"{PIP} build twine\npython -m build {{path|}}\n"
    "twine check --strict {path|.}/dist/*",
    "isort/isort-action": f"{PIP} isort\nisort {{configuration|--check-only --diff}} .",
    "j178/prek-action": f"{PIP} prek\nprek run {{extra-args|--all-files}}",
    "jakebailey/pyright-action": f"{PIP} pyright\npyright",
    "nick-fields/retry": "{command|}",
    "pre-commit/action": f"{PIP} pre-commit\npre-commit run {{extra_args|--all-files}}",
    "psf/black": f"{PIP} black\nblack {{options|--check --diff}} {{src|.}}",
    "ramsey/composer-install": "composer install --no-interaction {composer-options|}",
    "ruby/setup-ruby": "{bundler-cache!bundle install}",
    "tox-dev/action-pre-commit-uv": f"{PIP} pre-commit\npre-commit run --all-files",
}
INPUT = re.compile(r"\{([\w-]+)([|?!])([^}]*)\}")
PREPARES = re.compile(
    r"checkout|setup|cache|install|toolchain|upload-artifact|harden-runner|alls-green|paths-filter"
    r"|gradle-build-action"
)


def command(action: str, inputs: dict[str, str]) -> str | None:
    """Return the action's command, if that is known."""

    def fill(match: re.Match[str]) -> str:
        name, sign, words = match.groups()
        given = inputs.get(name, "").strip()
        given = given if name == "command" else " ".join(given.split())
        if sign == "!":
            return words if given == "true" else ""
        return given or words if sign == "|" else given and words + given

    return re.sub(r" {2,}(?=\S)", " ", INPUT.sub(fill, COMMANDS.get(action, ""))).strip() or None
