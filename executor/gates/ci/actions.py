"""What well-known GitHub actions do, as shell commands."""

import re

PIP = "pip install"
CLANG_FORMAT = (
    r"git ls-files PATHS | grep -E '\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$'"
    " | xargs clang-format --dry-run --Werror"
)
# `{name|default}` is one of the action's inputs. If that is given, `{name?words}` puts the words
# before it, `{name*words}` before each of its words, and `{name!words}` in its place.
COMMANDS = {
    "actions-rs/audit-check": "cargo audit",
    "actions-rs/cargo": "cargo {command|} {args|}",
    "actions-rs/clippy-check": "cargo clippy {args|}",
    "actions-rust-lang/rustfmt": "cargo fmt --all --check",
    "astral-sh/ruff-action": f"{PIP} ruff\nruff {{args|check}} {{src|}}",
    "auguwu/clippy-action": "cargo clippy {check-args|}",
    "bahmutov/npm-install": "{install-command|}",
    "borales/actions-yarn": "yarn {cmd|}",
    "bsfishy/meson-build": "meson setup {directory|build} {setup-options|}\n"
    "meson compile -C {directory|build}",
    "chartboost/ruff-action": f"{PIP} ruff\nruff {{args|check}} {{src|}}",
    "clechasseur/rs-cargo": "cargo {command|} {args|}",
    "clechasseur/rs-clippy-check": "cargo clippy {args|}",
    "coactions/setup-xvfb": "xvfb-run {run|}",
    "codespell-project/actions-codespell": f"{PIP} codespell\ncodespell {{path|}} "
    "{skip?--skip=} {ignore_words_list?-L } {ignore_words_file?-I }",
    "crate-ci/typos": f"{PIP} typos\ntypos {{config?--config }} {{files|}}",
    "davidanson/markdownlint-cli2-action": "npx --yes markdownlint-cli2 {config?--config } "
    "{globs|*.md}",
    "docker://ergebnis/composer-normalize-action": "composer normalize --dry-run",
    "docker://rhysd/actionlint": "actionlint",
    "dominikh/staticcheck-action": "staticcheck ./...",
    "doozyx/clang-format-lint-action": CLANG_FORMAT.replace("PATHS", "{source|.}"),
    "dprint/check": "dprint check {config-path?--config } {args|}",
    "embarkstudios/cargo-deny-action": "cargo deny check",
    "gabrielbb/xvfb-action": "xvfb-run {run|}",
    "giraffate/clippy-action": "cargo clippy {clippy_flags|}",
    "golang/govulncheck-action": "govulncheck ./...",
    "golangci/golangci-lint-action": "golangci-lint run {args|}",
    "goreleaser/goreleaser-action": "{args?goreleaser }",
    "gradle/gradle-build-action": "{arguments?./gradlew }",
    "hadolint/hadolint-action": "hadolint {dockerfile|Dockerfile}",
    "hynek/build-and-inspect-python-package": f"{PIP} build twine\npython -m build {{path|}}\n"
    "twine check --strict {path|.}/dist/*",
    "ibiqlik/action-yamllint": f"{PIP} yamllint\nyamllint {{config_file?-c }} {{file_or_dir|.}}",
    "isort/isort-action": f"{PIP} isort\nisort {{configuration|--check-only --diff}} .",
    "j178/prek-action": f"{PIP} prek\nprek run {{extra-args|--all-files}}",
    "jakebailey/pyright-action": f"{PIP} pyright\npyright",
    "jidicula/clang-format-action": CLANG_FORMAT.replace("PATHS", "{check-path|.}"),
    "ludeeus/action-shellcheck": "git ls-files -z '{scandir|.}/*.sh' | xargs -0 shellcheck "
    "{severity?-S }",
    "lukka/run-cmake": "{configurePreset?cmake --preset }\n{buildPreset?cmake --build --preset }\n"
    "{testPreset?ctest --preset }\n{workflowPreset?cmake --workflow --preset }",
    "nick-fields/retry": "{command|}",
    "nick-invision/retry": "{command|}",
    "obi1kenobi/cargo-semver-checks-action": "cargo semver-checks {package?-p }",
    "php-actions/composer": "composer {command|install} --no-interaction {args|}",
    "php-actions/phpstan": "vendor/bin/phpstan analyse {configuration?-c } {level?-l } {path|}",
    "php-actions/phpunit": "vendor/bin/phpunit {configuration?-c } {args|}",
    "pre-commit/action": f"{PIP} pre-commit\npre-commit run {{extra_args|--all-files}}",
    "psf/black": f"{PIP} black\nblack {{options|--check --diff}} {{src|.}}",
    "py-actions/py-dependency-install": f"{PIP} -r {{path|requirements.txt}}",
    "ramsey/composer-install": "composer install --no-interaction {composer-options|}",
    "raven-actions/actionlint": "actionlint",
    "reviewdog/action-actionlint": "actionlint",
    "reviewdog/action-golangci-lint": "golangci-lint run {golangci_lint_flags|}",
    "reviewdog/action-rubocop": "bundle exec rubocop {rubocop_flags|}",
    "reviewdog/action-staticcheck": "staticcheck ./...",
    "ruby/setup-ruby": "{bundler-cache!bundle install}",
    "rustsec/audit-check": "cargo audit",
    "threeal/cmake-action": "cmake -S {source-dir|.} -B {build-dir|build} {options*-D} {args|}\n"
    "cmake --build {build-dir|build} {build-args|}",
    "threeal/ctest-action": "ctest --test-dir {test-dir|build} --output-on-failure {args|}",
    "tox-dev/action-pre-commit-uv": f"{PIP} pre-commit\npre-commit run --all-files",
    "wandalen/wretry.action": "{command|}",
    "wntrblm/nox": f"{PIP} nox",
}
INPUT = re.compile(r"\{([\w-]+)([|?!*])([^}]*)\}")
PREPARES = re.compile(
    r"checkout|setup|cache|install|toolchain|upload-artifact|harden-runner|alls-green|paths-filter"
    r"|gradle-build-action|get-cmake|msvc-dev-cmd|cachix|free-disk|action-editorconfig-checker"
)


def command(action: str, inputs: dict[str, str]) -> str | None:
    """Return the action's command, if that is known."""

    def fill(match: re.Match[str]) -> str:
        name, sign, words = match.groups()
        given = inputs.get(name, "").strip()
        given = given if name == "command" else " ".join(given.split())
        if sign == "*":
            return " ".join(words + word for word in given.split())
        if sign == "!":
            return words if given == "true" else ""
        return given or words if sign == "|" else given and words + given

    if "true" in (inputs.get("install-only"), inputs.get("installOnly")):
        return None
    known = COMMANDS.get(re.sub(r":[\w.-]+$", "", action), "")  # without an image's tag
    return re.sub(r" {2,}(?=\S)", " ", INPUT.sub(fill, known)).strip() or None
