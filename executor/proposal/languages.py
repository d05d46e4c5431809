"""Which toolchains, files and programs belong together."""

import re
from typing import NamedTuple


class Language(NamedTuple):
    name: str
    toolchains: str
    suffixes: str
    programs: str  # a pattern


LANGUAGES = (
    Language(
        "Python",
        "python pipenv",
        "py",
        r"python[\d.]*|pip3?|py\.?test|tox|nox|coverage|ruff|mypy|flake8|black|pylint|manage\.py",
    ),
    Language(
        "JavaScript",
        "node bun deno",
        "js jsx mjs cjs ts tsx mts cts",
        r"node|p?npm|yarn|bun|deno|turbo|nx|lerna|ng|jest|vitest|mocha|ava|tap|karma|jasmine|c8|nyc"
        r"|tsx|tsc|vite|eslint|biome|playwright|cypress|react-scripts",
    ),
    Language("Go", "go", "go", r"go|gofmt|gotestsum|ginkgo|golangci-lint|staticcheck"),
    Language("Rust", "rust", "rs", r"cargo|cross"),
    Language("JVM", "maven gradle", "java kt scala groovy", r"mvnw?|gradlew?"),
    Language("Ruby", "ruby", "rb", r"ruby|bundle|rake|rails|rspec|rubocop|standardrb|brakeman"),
    Language("PHP", "php", "php", r"php[\w-]*|simple-phpunit|composer|pest|paratest|pint|psalm"),
    Language(".NET", "dotnet", "cs fs vb", r"dotnet"),
    Language("Elixir", "elixir", "ex exs", r"mix"),
    Language("C", "cmake", "c cc cpp cxx", r"cmake|ctest|ninja"),
)
PYTHON, JAVASCRIPT, *_, C = LANGUAGES
# Of toolchains for which no gates are proposed. They are reported if no gate covers them.
OTHER_MANIFESTS = (
    *("meson.build", "configure.ac", "build.zig", "Package.swift", "pubspec.yaml", "build.sbt"),
    *("project.clj", "deps.edn", "*.cabal", "dune-project", "rebar.config", "MODULE.bazel"),
    *("Makefile.PL", "shard.yml", "gleam.toml", "*.nimble", "Project.toml"),
)


def of_toolchain(name: str) -> Language | None:
    return next((it for it in LANGUAGES if name in it.toolchains.split()), None)


def of_file(path: str) -> Language | None:
    suffix = path.rpartition(".")[2]
    return next((it for it in LANGUAGES if suffix in it.suffixes.split()), None)


def of_program(name: str) -> Language | None:
    return next((it for it in LANGUAGES if re.fullmatch(it.programs, name)), None)
