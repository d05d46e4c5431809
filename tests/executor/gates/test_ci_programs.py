"""What the commands and actions of a CI file are taken to do."""

import pytest

from executor.gates.ci import actions, branches, programs
from executor.gates.ci.effects import effects

MIX = """
def project, do: [aliases: aliases(), preferred_cli_env: [ci: :test]]
defp aliases do
  [
    ci: ["format --check-formatted", "test.all"],
    "test.all": ["ecto.create", "test --include slow"],
    ship: ["test", "cmd git push"]
  ]
end
"""


@pytest.mark.parametrize(
    ("script", "kinds"),
    [
        ("cargo hack --feature-powerset --depth 2 check", {"build"}),
        ("cargo docs-rs", {"lint"}),
        ("cargo publish --dry-run", {"build"}),
        ("cargo rdme --check", {"lint"}),
        ("cargo fmt --check", {"format"}),
        ("sqlc vet", {"lint"}),
        ("sha256sum --check sums", set()),
        ("./mvnw license:check", {"lint"}),
        ("./gradlew apiCheck", {"lint"}),
        ("./gradlew :core:check jvmTest", {"test"}),
        ("cmake --build build --target test", {"build", "test"}),
        ("mix do deps.get --only test, deps.compile", set()),
        ("mix do deps.get + deps.unlock --check-unused", {"lint"}),
        ("mix ci", {"format", "test"}),
        ('go fmt ./... && test -z "$(git status --porcelain)"', {"format"}),
        ("diff -u <(echo -n) <(go fmt $(go list ./...))", {"format"}),
        ("go mod tidy && go test ./...", {"lint", "test"}),
    ],
)
def test_a_command_is_known_by_what_it_does(tmp_path, script, kinds):
    (tmp_path / "mix.exs").write_text(MIX)
    found = effects(script, tmp_path, tmp_path)
    assert (found.kinds, found.refusals) == (kinds, [])


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("mix ship", "it publishes"),
        ("mix do compile, hex.publish", "it publishes"),
        ("cargo publish", "it publishes"),
        ("cargo publish --dry-run && cargo publish", "it publishes"),
        ("npm publish --dry-run", "it publishes"),
        ("dotnet publish -p:PublishProfile=site", "it publishes"),
        ("tsc && jest -u", "it rewrites"),
        ("go mod tidy && go vet", "it rewrites"),
    ],
)
def test_a_command_that_looks_like_a_check_is_still_refused(tmp_path, script, why):
    (tmp_path / "mix.exs").write_text(MIX)
    assert effects(script, tmp_path, tmp_path).refusals[0].startswith(why)


def test_mix_do_is_an_install_only_if_all_its_tasks_are():
    assert programs.INSTALLS.match("mix do deps.get --check-locked, deps.compile")
    assert not programs.INSTALLS.match("mix do deps.get, test")


@pytest.mark.parametrize(
    ("action", "inputs", "lines"),
    [
        (
            "threeal/cmake-action",
            {"options": "A=1\nB=2\n"},
            ["cmake -S . -B build -DA=1 -DB=2", "cmake --build build"],
        ),
        ("lukka/run-cmake", {"testPreset": "ci"}, ["ctest --preset ci"]),
        ("docker://rhysd/actionlint:1.6.24", {}, ["actionlint"]),
        ("golangci/golangci-lint-action", {"install-only": "true"}, []),
    ],
)
def test_an_action_becomes_its_commands(action, inputs, lines):
    assert [line.strip() for line in (actions.command(action, inputs) or "").splitlines()] == lines


@pytest.mark.parametrize(
    ("script", "taken"),
    [
        ('if [[ "false" == "true" ]]; then\n  cross test\nelse\n  cargo test\nfi', "cargo test"),
        ("a\nif [ gcc != 'clang' ]; then b; c; fi\nd", "a\nb; c\nd"),
        ('if [ "" = x ]; then a; fi', "true"),
        ("if [ x = y ]; then a; elif [ x = x ]; then b; elif c; then d; else e; fi", "b"),
        ("if [ x = y ]; then a; elif b; then c; fi", "if b; then c; fi"),
        ('if [ "$CC" = gcc ]; then a; fi', None),
        ("if [ x = x ]; then a; b; fi > log", None),
        ("if [ x = y ]; then if a; then b; fi; fi", None),
    ],
)
def test_a_constant_condition_gives_way_to_its_branch(script, taken):
    assert branches.settled(script) == (taken or script)
