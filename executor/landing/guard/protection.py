"""Find changes to the files that define the gates, CI and the tools' settings."""

from collections.abc import Iterator, Sequence
from posixpath import basename, dirname

from executor.configuration.globs import matches
from executor.configuration.settings import GateSettings
from executor.landing.guard.change import Change, Finding
from executor.landing.guard.reach import Reach
from executor.landing.guard.sections import UNREADABLE, section

CI_FILES = (
    *(".github/workflows", ".github/actions", ".gitlab-ci.yml", ".circleci", ".buildkite"),
    *(".travis.yml", "Jenkinsfile", "azure-pipelines.yml", "bitbucket-pipelines.yml"),
    *("appveyor.yml", ".appveyor.yml", ".drone.yml", ".woodpecker*", ".forgejo/workflows"),
)
ANOTHER_TRACKER = "*/.beads"  # our own is never part of a change
# A tool's settings: a file's name, then after `#` the section, if the file has other uses too.
TEST_RUNNERS = {
    "pytest": "pytest.ini .pytest.ini pytest.toml pyproject.toml#tool.pytest "
    "setup.cfg#tool:pytest tox.ini#pytest",
    "jest": "jest.config.* package.json#jest",
    "vitest": "vitest.config.* vitest.workspace.*",
    "mocha": ".mocharc* mocha.opts package.json#mocha",
    "ava": "ava.config.* package.json#ava",
    "cargo test": "nextest.toml Cargo.toml#lib.test Cargo.toml#lib.doctest "
    "Cargo.toml#package.autotests",
}
_PHPUNIT = "phpunit.xml phpunit.xml.dist phpunit.dist.xml"
_JUNIT = "junit-platform.properties testng.xml"
OTHER_TOOLS = {
    "ruff": "ruff.toml .ruff.toml pyproject.toml#tool.ruff",
    "mypy": "mypy.ini .mypy.ini pyproject.toml#tool.mypy setup.cfg#mypy",
    "pyright": "pyrightconfig.json pyproject.toml#tool.pyright",
    "flake8": ".flake8 setup.cfg#flake8 tox.ini#flake8",
    "pylint": ".pylintrc pyproject.toml#tool.pylint",
    "black": "pyproject.toml#tool.black",
    "coverage": ".coveragerc pyproject.toml#tool.coverage setup.cfg#coverage",
    "lint-imports": ".importlinter pyproject.toml#tool.importlinter",
    "tox": "tox.ini tox.toml pyproject.toml#tool.tox",
    "nox": "noxfile.py",
    "poe": "pyproject.toml#tool.poe",
    "just": "justfile Justfile",
    "pre-commit": ".pre-commit-config.yaml",
    "eslint": "eslint.config.* .eslintrc* .eslintignore package.json#eslintConfig",
    "biome": "biome.json biome.jsonc",
    "tsc": "tsconfig*.json",
    "playwright": "playwright.config.*",
    "golangci-lint": ".golangci.*",
    "clippy": "clippy.toml .clippy.toml Cargo.toml#lints",
    **dict.fromkeys(("mvn", "mvnw"), f"maven.config {_JUNIT}"),
    **dict.fromkeys(("gradle", "gradlew"), _JUNIT),
    "rspec": ".rspec",
    "rake": "Rakefile .rspec",
    "rubocop": ".rubocop*.yml",
    "standardrb": ".standard*.yml",
    **dict.fromkeys(("phpunit", "simple-phpunit", "pest", "artisan"), _PHPUNIT),
    "pint": "pint.json",
    "php-cs-fixer": ".php-cs-fixer*.php",
    "phpcs": "phpcs.xml* .phpcs.xml*",
    "phpstan": "phpstan*.neon*",
    "psalm": "psalm*.xml*",
    "dotnet": "*.runsettings xunit.runner.json",
    "mix": ".formatter.exs .credo.exs",
    "ctest": "CTestCustom.cmake",
    "bun": "bunfig.toml#test",
    "deno": "deno.json*#test deno.json*#lint deno.json*#fmt deno.json*#exclude",
}


def protected_changes(
    change: Change, gates: Sequence[GateSettings], protect: Sequence[str]
) -> list[Finding]:
    old, new = Reach(change.old, gates), Reach(change.new, gates)
    findings = {
        Finding(path, f"changes {what}")
        for path, what in old.parts.keys() | new.parts.keys()
        if old.parts.get((path, what)) != new.parts.get((path, what))
    }
    tools = TEST_RUNNERS | {name: OTHER_TOOLS[name] for name in old.words & OTHER_TOOLS.keys()}
    for path in change.paths:
        if matches(path, ("vc.toml", ANOTHER_TRACKER, *CI_FILES, *protect)) or _governs_a_tracker(
            change, path
        ):
            findings.add(Finding(path, "is protected"))
        findings.update(_changed_settings(change, path, tools))
    return sorted(findings)


def _governs_a_tracker(change: Change, path: str) -> bool:
    tracker = f"{dirname(path)}/.beads/"
    return basename(path) == "vc.toml" and any(it.startswith(tracker) for it in change.old.files)


def _changed_settings(change: Change, path: str, tools: dict[str, str]) -> Iterator[Finding]:
    for tool, places in tools.items():
        for glob, _, name in (place.partition("#") for place in places.split()):
            if matches(basename(path), [glob]) and (not name or _differs(change, path, name)):
                yield Finding(path, f"changes the settings of {tool}")


def _differs(change: Change, path: str, name: str) -> bool:
    old, new = (section(path, side.text(path), name) for side in (change.old, change.new))
    # A manifest that an agent has broken is for the gates to find, and for the agent to fix.
    return bool(new != UNREADABLE and old != new)
