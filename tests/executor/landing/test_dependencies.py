"""A new name in a manifest is a new dependency. A new version, order or place is not."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from executor.landing.dependencies import new_dependencies
from executor.landing.dependencies.manifests import MANIFESTS, UNPARSABLE
from tests.support.changes import change_between

# Each manifest's frame, one entry, and what goes between two entries.
FORMS = {
    "pyproject.toml": ("[project]\ndependencies = [ALL]", '"NAME[x] >= VERSION"', ", "),
    "a/pyproject.toml": ("[tool.poetry.group.dev.dependencies]\nALL", 'NAME = "VERSION"', "\n"),
    "b/pyproject.toml": ("[dependency-groups]\ndev = [ALL]", '"NAME==VERSION"', ", "),
    "Pipfile": ("[packages]\nALL", 'NAME = "==VERSION"', "\n"),
    "setup.cfg": ("[options]\ninstall_requires =\nALL", "  NAME>=VERSION", "\n"),
    "setup.py": ("NEEDS = [ALL]\nsetup(install_requires=NEEDS)", '"NAME>=VERSION"', ", "),
    "requirements-dev.txt": ("-r base.txt\n# Tools\nALL", "NAME==VERSION  # why", "\n"),
    "package.json": ('{"version": "1", "devDependencies": {ALL}}', '"NAME": "^VERSION"', ","),
    "go.mod": ("module shop\n\nrequire (\nALL\n)", "\texample.com/NAME vVERSION", "\n"),
    "Cargo.toml": ("[dependencies]\nALL", 'NAME = { version = "VERSION" }', "\n"),
    "Gemfile": ("source 'https://example.com'\nALL", "gem 'NAME', '~> VERSION'", "\n"),
    "shop.gemspec": ("ALL", "  spec.add_dependency 'NAME', 'VERSION'", "\n"),
    "composer.json": ('{"require": {"php": "8", ALL}}', '"acme/NAME": "VERSION"', ","),
    "pom.xml": (
        "<dependencies>ALL</dependencies>",
        "<dependency><artifactId>NAME</artifactId><version>VERSION</version></dependency>",
        "\n",
    ),
    "build.gradle.kts": ("dependencies {\nALL\n}", '  implementation("a.b:NAME:VERSION")', "\n"),
    "gradle/libs.versions.toml": ("[libraries]\nALL", 'NAME = "a.b:NAME:VERSION"', "\n"),
    "Shop.csproj": ("ALL", '<PackageReference Include="NAME" Version="VERSION" />', "\n"),
    "mix.exs": ("defp deps do\n[ALL]\nend", '{:NAME, "~> VERSION"}', ",\n"),
    "Package.swift": ("ALL", '.package(url: "https://a.example/NAME.git", from: "VERSION"),', "\n"),
    "pubspec.yaml": ("name: shop\ndependencies:\nALL\nflutter:\n  x: 1", "  NAME: ^VERSION", "\n"),
}


def manifests(version, *names):
    def text(frame, entry, between):
        entries = (entry.replace("NAME", it).replace("VERSION", version) for it in names)
        return frame.replace("ALL", between.join(entries)) + "\n"

    return {path: text(*form) for path, form in FORMS.items()}


def found(repo, old, edits):
    return new_dependencies(change_between(repo, old, edits))


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_new_name_is_found_in_every_manifest(repo, mark, ending):
    new = manifests("2.0.0", "zip", "leftpad", "tea")
    new = {path: mark + text.replace("\n", ending) for path, text in new.items()}

    doubts = dict(it.split(" adds ") for it in found(repo, manifests("1.0.0", "tea", "zip"), new))

    assert doubts.keys() == FORMS.keys()
    assert [it for it in doubts.values() if not it.endswith("leftpad") or " " in it] == []


def test_a_bump_a_reordering_and_a_removal_add_nothing(repo):
    old = manifests("1.0.0", "tea", "zip", "jam")
    assert found(repo, old, manifests("2.0.0", "zip", "tea")) == []


def test_a_dependency_that_moves_or_is_spelled_otherwise_is_not_new(repo):
    moved = {"requirements.txt": None, "pyproject.toml": '[project]\ndependencies = ["tea-pot"]'}
    assert found(repo, {"requirements.txt": "Tea_Pot==1"}, moved) == []


def test_what_a_tool_keeps_is_left_out(repo):
    kept = {
        "go.mod": "require example.com/tea v1.0.0 // indirect",
        "requirements.txt": "tea==1\n    # via jam",
        "node_modules/tea/package.json": '{"dependencies": {"jam": "1"}}',
    }
    assert found(repo, {}, kept) == []


def test_an_address_is_named_without_its_password(repo):
    new = {"requirements.txt": "git+https://me:secret@example.com/tea.git@v1"}
    assert found(repo, {}, new) == ["requirements.txt adds tea"]


def test_fixing_a_manifest_adds_only_what_it_did_not_mention(repo):
    old, new = '{"dependencies": {"tea": "1",}}', '{"dependencies": {"tea": "1", "jam": "1"}}'
    assert found(repo, {"package.json": old}, {"package.json": new}) == ["package.json adds jam"]


@pytest.mark.parametrize("text", ["[" * 5000, "\0", "[]", "null", "-" * 5000 + "1", "project = 1"])
def test_a_malformed_manifest_adds_nothing(repo, text):
    assert found(repo, {}, dict.fromkeys(FORMS.keys() - {"requirements-dev.txt"}, text)) == []


@given(st.sampled_from(list(manifests("1.0", "tea").values())), st.integers(0, 80), st.text())
def test_no_damage_to_a_manifest_raises_what_is_not_caught(text, at, damage):
    for kind in MANIFESTS:
        with suppress(*UNPARSABLE):
            assert all(isinstance(it, str) for it in kind.read(text[:at] + damage + text[at + 1 :]))
