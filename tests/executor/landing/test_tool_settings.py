"""The settings of a tool that a gate runs are protected, and the rest of a manifest is not."""

import json

from executor.configuration.settings import GateSettings
from executor.landing.guard import Change
from executor.landing.guard.protection import protected_changes
from storage.git import Git

SCRIPTS = {"ci": ["@types", "@php vendor/bin/phpunit"], "types": "phpstan", "serve": "php -S"}
DENO = """{
  // See https://deno.com
  "imports": {"a": "https://example.com/a.ts",},
  "tasks": {"ci": {"dependencies": ["unit"]}, "unit": "deno test", "dev": "deno run a.ts"},
  "test": {"exclude": ["old/**/*.ts"]}, /* for now */
}"""
MANIFESTS = {"composer.json": json.dumps({"scripts": SCRIPTS}), "deno.jsonc": DENO}


def change_of(repo, files):
    base = repo.commit(MANIFESTS)
    return Change(Git(repo.path), base, repo.commit(files))


def protected(change, gate):
    return {it.path for it in protected_changes(change, [GateSettings(name="test", run=gate)], [])}


def test_only_the_settings_of_the_gates_tools_are_protected(repo):
    settings = {
        "sh mvnw -B verify": {".mvn/maven.config", "src/testng.xml"},
        "./gradlew check": {"src/testng.xml"},
        "bundle exec rspec && bundle exec rubocop": {".rspec", ".rubocop_todo.yml"},
        "bundle exec rake": {"Rakefile", ".rspec"},
        "php artisan test": {"phpunit.xml.dist"},
        "php -d memory_limit=1G vendor/bin/phpunit": {"phpunit.xml.dist"},
        "composer ci": {"phpunit.xml.dist", "phpstan.neon"},
        "MSBUILDDISABLENODEREUSE=1 dotnet test": {"a.runsettings"},
        "mix credo": {".credo.exs"},
        "cmake --build build && ctest": {"CTestCustom.cmake"},
        "bun test": {"bunfig.toml"},
        "true": set(),
    }
    files = {"pom.xml", "CMakeLists.txt", "Gemfile"}.union(*settings.values())

    change = change_of(repo, dict.fromkeys(files, "[test]\nroot = 'none'\n"))

    assert {gate: protected(change, gate) for gate in settings} == settings


def test_only_the_parts_of_a_manifest_that_a_gate_uses_are_protected(repo):
    for gate, path, word, is_protected in [
        ("composer run-script ci", "composer.json", "phpstan", True),
        ("composer run-script ci", "composer.json", "php -S", False),
        ("deno task ci", "deno.jsonc", "deno test", True),
        ("deno task ci", "deno.jsonc", "a.ts", False),
        ("deno test", "deno.jsonc", "old", True),
    ]:
        change = change_of(repo, {path: MANIFESTS[path].replace(word, "true")})

        assert bool(protected(change, gate)) == is_protected, (gate, word)
