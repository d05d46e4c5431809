"""What `vc init` proposes, and what it says of the gates that a project has."""

import json
from types import SimpleNamespace

import pytest

from executor.configuration.load import load_settings
from executor.configuration.settings import GateSettings
from executor.gates.paths import concerned_by
from executor.operations.init import initialise
from executor.proposal.checkout import Checkout
from executor.proposal.steps import any_runs_tests
from executor.proposal.survey import Survey
from storage.git import Git


def package(name="app", needs=(), **scripts):
    dependencies = dict.fromkeys(needs, "*")
    return json.dumps({"name": name, "scripts": scripts, "dependencies": dependencies})


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


GO = {"go.mod": "module example.com/it\n", "it_test.go": ""}
PYTHON = {"requirements.txt": "pytest\n", "tests/unit/test_it.py": "def test_it(): pass\n"}
RAILS = {"Gemfile": 'gem "rspec"\n', "spec/x_spec.rb": "", "package.json": package(build="vite")}
WORKSPACE = {
    "package.json": '{"workspaces": ["packages/*"]}',
    "pnpm-lock.yaml": "",
    "README.md": "",
    "packages/app/package.json": package("app", ["ui"], test="jest"),
    "packages/core/package.json": package("core", build="tsc", test="jest"),
    "packages/other/package.json": package("other", test="jest"),
    "packages/ui/package.json": package("ui", ["core"], test="jest"),
}


@pytest.fixture
def survey(folder):
    def of(files):
        folder.git("init", "-q")
        folder.commit(files)
        return Survey(folder.path)

    return of


def gates(found):
    return {it.gate.name: it.gate for it in found.gates}


def test_projects_are_found_at_any_depth_unless_untracked_or_not_our_own(survey, folder):
    foreign = ("examples/a", "vendor/b", "pkg/testdata/c", "tests/d", "third_party/e")
    files = {path: text for it in foreign for path, text in under(it, GO).items()}
    survey(files | under("services/billing/api", GO))
    folder.write(under("scratch", GO))
    found = Survey(folder.path)

    assert {it.cwd for it in gates(found).values()} == {"services/billing/api"}
    assert found.setup == "(cd ./services/billing/api && go mod download)"
    assert {it.source for it in found.advice([]).unused} == {f"{it}/go.mod" for it in foreign}


def test_a_repository_with_no_commit_is_read_as_it_is(folder):
    folder.git("init", "-q")
    folder.write(under("api", GO))

    assert list(gates(Survey(folder.path))) == ["api-build", "api-test"]


@pytest.mark.parametrize(
    ("changed", "tested"),
    [
        ("packages/core/a.js", {"core", "ui", "app"}),
        ("packages/app/a.js", {"app"}),
        ("pnpm-lock.yaml", {"core", "ui", "app", "other"}),
        ("README.md", set()),
    ],
)
def test_a_change_runs_the_gates_of_what_depends_on_it(survey, folder, changed, tested):
    found = survey(WORKSPACE)
    folder.commit({changed: "new"})

    run = concerned_by(Git(folder.path), list(gates(found).values()), "HEAD~", "HEAD")

    assert run[0].name == "core-build"  # the others may need what it writes
    assert {it.name for it in run[1:]} == {f"{name}-test" for name in tested}
    assert (found.setup, run[0].run) == ("pnpm install --frozen-lockfile", "pnpm run build")


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("go.mod", "module example.com/api\nreplace example.com/shared => ../../shared\n"),
        ("main.go", 'const schema = "../../shared/schema.sql"'),
        ("web/a.ts", 'import "../../../shared/helper"'),
        ("a.props", r'<Import Project="..\..\shared\schema.sql" />'),
    ],
)
def test_a_relative_path_is_a_dependency(survey, file, text):
    files = under("apps/api", GO | {file: text}) | {"shared/schema.sql": ""}
    found = survey(files | {"apps/web/package.json": package(test="jest")})

    assert [it.split("/schema")[0] for it in gates(found)["api-test"].paths] == [
        "apps/api",
        "shared",
    ]
    assert gates(found)["web-test"].paths == ["apps/web"]


@pytest.mark.parametrize(
    "files",
    [
        {"Cargo.toml": '[workspace]\nmembers = ["a"]\n', "a/Cargo.toml": ""},
        {"pom.xml": "<modules><module>a</module></modules>", "a/pom.xml": ""},
        {"settings.gradle": "include 'a'", "a/build.gradle": ""},
        {"go.work": "use ./a\n", **under("a", GO)},
    ],
)
def test_the_modules_of_one_build_get_no_gates_of_their_own(survey, files):
    found = survey(files)

    assert {it.cwd for it in gates(found).values()} == {"."}
    assert not any(found.advice(list(gates(found).values()))[:3])


@pytest.mark.parametrize(
    ("files", "run", "manifests", "tests"),
    [
        (RAILS, "npm run build", ["Gemfile"], ["spec"]),
        (RAILS, "npm run build && bundle exec rspec", [], []),
        (PYTHON, "ruff check tests", [], ["tests"]),
        (PYTHON | {"tests/slow/test_a.py": ""}, "pytest tests/unit", [], ["tests/slow"]),
        (PYTHON | {"Makefile": "all:\n\tpytest --cov app\n"}, "make all", [], []),
        (PYTHON | under("tool", GO), "pytest", ["tool/go.mod"], ["tool"]),
        (under("a", GO) | under("b", GO), "cd a && go test ./...", ["b/go.mod"], ["b"]),
        ({"package.json": package(test="jest"), "e2e/a.spec.ts": ""}, "npm test", [], ["e2e"]),
        (GO | {"app/pubspec.yaml": ""}, "go test ./...", ["app/pubspec.yaml"], []),
    ],
)
def test_what_no_gate_covers_is_named(survey, files, run, manifests, tests):
    advice = survey(files).advice([GateSettings(name="mine", run=run)])

    assert (advice.uncovered_manifests, advice.uncovered_tests) == (manifests, tests)


@pytest.mark.parametrize(
    ("run", "tests"),
    [
        *((it, True) for it in ("pytest -q", "./mvnw verify", "tox", "sh check.sh", "bin/rspec")),
        *((it, False) for it in ("npm run build", "eslint test", "test -f a", "cargo clippy")),
        *((it, False) for it in ("mvn package -DskipTests", "uv run tox run -e typing,lint")),
    ],
)
def test_a_gate_that_runs_tests_is_told_from_one_that_does_not(survey, folder, run, tests):
    survey({"check.sh": "go test ./...\n"})

    assert any_runs_tests(Checkout(folder.path), [GateSettings(name="a", run=run)]) == tests


def test_the_file_that_is_written_holds_the_proposal_and_its_sources(survey, folder):
    found = survey(WORKSPACE | under('a "b"\nc', GO))

    initialise(folder.path)

    assert load_settings(folder.path).gates == list(gates(found).values())
    assert "# From packages/ui/package.json\n[[gates]]" in (folder.path / "vc.toml").read_text()


def test_a_project_that_relies_on_detection_gets_advice_and_no_new_gates(repo):
    repo.commit(RAILS | {"vc.toml": '[sandbox]\nsetup = "true"\n'})
    idle = ("--agent-command", "true")

    made = repo.vc("init")
    said = repo.run("vc", "doctor", *idle, "--gate", "true").stdout
    notices = repo.vc("execute", "--dry-run", *idle)["notices"]

    assert made["gates"] == {"build": "npm run build"}
    assert [it["run"] for it in made["advice"]["suggested"]] == ["bundle exec rspec"]
    assert "No gate covers package.json, Gemfile" in said
    assert "All is well" not in said
    assert any("No gate seems to run tests" in notice for notice in notices)


def workflow(*steps, job=""):
    lines = "".join(f"      - run: {step}\n" for step in steps)
    text = f"on: pull_request\njobs:\n  ci:\n    runs-on: ubuntu-latest\n{job}    steps:\n{lines}"
    return {".github/workflows/ci.yml": text}


def test_ci_goes_first_and_a_toolchain_adds_the_tests_that_it_misses(survey):
    steps = ("pip install -r requirements.txt", "pip install black", "pytest", "black --check .")
    found = survey(PYTHON | under("tool", GO) | workflow(*steps))

    assert [(it.run, it.cwd) for it in gates(found).values()] == [
        ("black --check .", "."),
        ("go build -o /dev/null ./...", "tool"),
        ("pytest", "."),
        ("go test ./...", "tool"),
    ]
    assert found.setup.endswith(" && .venv/bin/python -m pip install black")
    assert found.setup.count("requirements.txt") == 1


def test_an_existing_gate_is_not_suggested_again_with_other_flags(survey):
    postgres = "    services:\n      db:\n        image: postgres:16\n"
    found = survey(PYTHON | workflow("ruff check .", "mypy .", "pytest --cov", job=postgres))

    advice = found.advice([GateSettings(name="all", run="ruff check -q && python -m pytest")])

    assert [it.gate.run for it in advice.suggested] == ["mypy ."]
    assert advice.services == ["PostgreSQL"]


def test_a_subfolder_gets_its_own_part_of_ci(survey, folder):
    job = "    defaults:\n      run:\n        working-directory: api\n"
    survey(under("api", GO) | under("web", GO) | workflow("go test -race ./...", job=job))

    [only] = Survey(folder.path / "api").gates

    assert (only.gate.run, only.gate.cwd) == ("go test -race ./...", ".")


def test_the_gems_that_ci_chooses_are_installed(survey):
    [(name, text)] = workflow("bundle exec rspec", job="    env: {BUNDLE_WITH: lint}\n").items()
    setup = "    steps:\n      - {uses: ruby/setup-ruby@v1, with: {bundler-cache: true}}\n"

    found = survey(RAILS | {name: text.replace("    steps:\n", setup)})

    assert "export BUNDLE_WITH=lint && bundle install" in found.setup


def test_the_doctor_warns_of_each_check_left_out_until_it_is_a_gate(repo):
    unknown = [f"frob{number}" for number in range(30)]
    repo.commit(workflow(*unknown) | {"vc.toml": '[sandbox]\nsetup = "true"\n'})

    said = repo.run("vc", "doctor", "--agent-command", "true", "--gate", "true").stdout
    gate = GateSettings(name="all", run=" && ".join(unknown))

    assert "All is well" not in said
    assert all(it in said for it in unknown)
    assert not Survey(repo.path).advice([gate]).unused


def test_the_doctor_names_the_cure_when_check_manifest_misses_the_tracker(repo):
    gate = "printf 'missing from sdist:\\n  .beads/issues.jsonl'; exit 1"

    said = repo.run("vc", "doctor", "--agent-command", "true", "--gate", gate, status=1).stdout

    assert "Have check-manifest ignore" in said


def test_the_doctor_does_not_blame_the_code_for_a_failed_download(repo):
    gate = "echo java.net.UnknownHostException: services.gradle.org; exit 1"

    said = repo.run("vc", "doctor", "--agent-command", "true", "--gate", gate, status=1).stdout

    assert "A download seems to have failed" in said
    assert "Fix the gate or the code" not in said


@pytest.mark.parametrize(("job", "names"), [("lint", ["lint", "test"]), ("scan", ["test"])])
def test_a_toolchain_stands_in_for_the_linters_of_another_repository(survey, job, names):
    jobs = {job: {"uses": "a/b/shared.yml@v1"}, "test": {"steps": [{"run": "npm test"}]}}
    workflow = {".github/workflows/ci.yml": json.dumps({"on": "pull_request", "jobs": jobs})}
    found = survey(workflow | {"package.json": package(lint="eslint .", test="jest")})

    assert [it.gate.name for it in found.gates] == names


def test_a_program_among_the_python_packages_is_not_missing(survey):
    jobs = {"ci": {"steps": [{"run": "pytest"}, {"run": "one-lint"}, {"run": "two-lint"}]}}
    workflow = {".github/workflows/ci.yml": json.dumps({"on": "pull_request", "jobs": jobs})}
    found = survey(workflow | PYTHON | {"requirements.txt": "pytest\none-lint>=1\n"})

    assert found.advice([it.gate for it in found.gates]).missing_programs == ["two-lint"]


def advice_on(survey, files, *steps):
    jobs = {"ci": {"steps": [{"run": it} for it in steps]}}
    workflow = json.dumps({"on": "pull_request", "jobs": jobs})
    found = survey(files | {".github/workflows/ci.yml": workflow})
    return found.advice([it.gate for it in found.gates])


def test_each_program_of_the_gates_and_the_set_up_is_missing_unless_installed(survey, monkeypatch):
    monkeypatch.setattr("executor.proposal.survey.shutil", SimpleNamespace(which=lambda _: None))
    files = {"requirements.txt": "cogapp\npytest\n"}
    steps = ("pip install django", "cog --check a", "pytest | tap-it", "go vet", "./mvnw test")

    assert advice_on(survey, files, *steps).missing_programs == ["go", "java", "python3", "tap-it"]


@pytest.mark.parametrize(
    ("files", "step"),
    [
        ({"package.json": package(test="vitest"), "test/ui/e2e.test.js": ""}, "npm test"),
        ({"test/Rakefile": "", "extras/test/test_it.c": ""}, "cd test && rake test"),
    ],
)
def test_tests_that_a_gate_runs_are_not_called_untested(survey, files, step):
    assert advice_on(survey, files, step).uncovered_tests == []


@pytest.mark.parametrize("installs_it", [False, True])
def test_a_meson_project_is_installed_only_if_ci_installs_it(survey, installs_it):
    meson = {"meson.build": "", "pyproject.toml": '[build-system]\nbuild-backend = "mesonpy"\n'}
    own = ["pip install -e ."] if installs_it else []

    found = survey(PYTHON | meson | workflow("pip install -r requirements.txt", *own, "pytest"))

    assert "pip install -r requirements.txt" in found.setup
    assert ("-e ." in found.setup) == installs_it


@pytest.mark.parametrize(
    ("step", "settings", "gate"),
    [
        ("flake8 . --count", "", "flake8 --extend-exclude=.venv . --count"),
        ("python -m flake8", "exclude = docs", "python -m flake8 --extend-exclude=.venv"),
        ("flake8 src", "", "flake8 src"),
        ("flake8 .", "extend-exclude = docs", "flake8 ."),
        ("flake8 .", "exclude = .venv", "flake8 ."),
    ],
)
def test_flake8_is_kept_out_of_the_environment(survey, step, settings, gate):
    found = survey(PYTHON | workflow(step, "pytest") | {".flake8": f"[flake8]\n{settings}\n"})

    assert gates(found)["lint"].run == gate
