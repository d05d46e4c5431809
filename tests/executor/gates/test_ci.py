"""Reading CI files into checks."""

import json
import random
import subprocess
import sys
from textwrap import dedent, indent

import pytest
import yaml

from executor.gates.ci import read_ci

WORKFLOW = ".github/workflows/ci.yml"


@pytest.fixture
def read(tmp_path):
    def read(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(dedent(text).encode())
        return read_ci(tmp_path)

    return read


def running(script):
    steps = "on: pull_request\njobs:\n  ci:\n    steps:\n    - run: |\n"
    return {WORKFLOW: steps + indent(dedent(script), " " * 8)}


def scripts(**commands):
    return {"package.json": json.dumps({"scripts": commands})}


def commands(ci):
    return [check.command for check in ci.checks]


def reasons(ci):
    return {unused.what: unused.why for unused in ci.unused}


GITHUB = """
    on: [push, pull_request]
    env: {STRICT: 1}
    jobs:
      test:
        runs-on: ${{ matrix.os }}
        services: {db: {image: "postgres:16"}}
        strategy:
          matrix:
            os: [windows-latest, ubuntu-latest]
            rust: [nightly, "1.80"]
            include: [{rust: nightly, style: true}]
        defaults: {run: {working-directory: api}}
        steps:
          - uses: actions/checkout@v4
          - run: cargo install cargo-nextest
          - run: cargo +${{ matrix.rust }} nextest run
          - run: cargo fmt --check
            if: matrix.style && runner.os == 'Linux'
          - run: cargo clippy
            continue-on-error: true
          - run: cargo doc
            if: github.ref == 'refs/heads/main'
      mac: {runs-on: macos-14, steps: [{run: swift test}]}
      go:
        steps:
          - uses: golangci/golangci-lint-action@v8
            with: {args: --timeout 5m}
"""
GITLAB = """
    include: [{local: /ci/base.yml}, {template: Security/SAST.gitlab-ci.yml}]
    .earlier: &merges {when: never}
    .merges: &merges
      rules: [{if: $CI_PIPELINE_SOURCE == "merge_request_event"}]
    test:
      <<: *merges
      extends: .python
      services: [{name: "redis:7"}]
      script: [!reference [.python, types], pytest $FLAGS]
    flaky: {script: pytest flaky, allow_failure: true}
    main: {script: pytest slow, rules: [{if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH}]}
    tags: {script: pytest tags, only: [tags]}
    manual: {script: pytest manual, when: manual}
    live: {script: pytest --key $STRIPE_API_KEY}
"""
GITLAB_BASE = """
    .python:
      variables: {FLAGS: -q}
      before_script: [pip install -r dev.txt]
      types: [mypy .]
"""


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_workflow_gives_one_variant_and_what_only_another_checks(read, saved):
    ci = read({WORKFLOW: saved(dedent(GITHUB)), "api/Cargo.toml": ""})

    assert [(check.kind, check.command, check.cwd) for check in ci.checks] == [
        ("test", "cargo +1.80 nextest run", "api"),
        ("lint", "golangci-lint run --timeout 5m", "."),
        ("format", "cargo fmt --check", "api"),
    ]
    assert (ci.checks[0].env, ci.checks[0].services) == ({"STRICT": "1"}, ("PostgreSQL",))
    assert [each.command for each in ci.installs] == ["cargo install --root ../.venv cargo-nextest"]
    assert reasons(ci) == {
        "the job": "it runs on macos",
        "cargo clippy": "CI lets it fail",
        "cargo doc": "it runs only if github.ref == 'refs/heads/main'",
    }


def test_local_workflows_and_actions_are_followed_with_their_inputs(read):
    ci = read(
        {
            WORKFLOW: """
                on: pull_request
                jobs: {all: {uses: ./.github/workflows/shared.yml, with: {folder: unit}}}
            """,
            ".github/workflows/shared.yml": """
                on: {workflow_call: {inputs: {folder: {default: all}}}}
                jobs: {test: {steps: [{uses: ./check, with: {path: "${{ inputs.folder }}"}}]}}
            """,
            "check/action.yml": """
                inputs: {flags: {default: -q}}
                runs: {steps: [{run: "pytest ${{ inputs.flags }} ${{ inputs.path }}"}]}
            """,
            ".github/workflows/tag.yml": "on: {push: {tags: [v*]}}\njobs: {a: {steps: [run: tox]}}",
        }
    )

    assert commands(ci) == ["pytest -q unit"]
    assert reasons(ci) == {"the workflow": "it does not run for pull requests"}


def test_gitlab_gives_the_jobs_that_a_merge_request_must_pass(read):
    ci = read({".gitlab-ci.yml": GITLAB, "ci/base.yml": GITLAB_BASE})

    assert commands(ci) == ["mypy .", "pytest -q"]
    assert [each.command for each in ci.installs] == ["python3 -m pip install -r dev.txt"]
    assert [service.name for service in ci.services] == ["Redis"]
    left = [unused.source.partition(": ")[2] for unused in ci.unused]
    assert left == ["", "flaky", "main", "tags", "manual", "live"]
    assert ci.unused[-1].why == "it needs a secret, STRIPE_API_KEY"


@pytest.mark.parametrize(
    ("script", "files", "why"),
    [
        ("mvn -B verify deploy", {}, "publishes"),
        ("npm test", scripts(test="jest && retry 3 npm publish"), "publishes"),
        ("bash -o pipefail -c 'pytest; scp a b:'", {}, "publishes"),
        ("make test", {"Makefile": "G = git\ntest: up\n\tpytest\nup:\n\t@$(G) push"}, "publishes"),
        (
            "make -C a test",
            {"a/Makefile": "include *.mk", "a/b.mk": "test:; npm publish"},
            "publishes",
        ),
        (
            "just test",
            {"justfile": "test: (up 'x')\n  pytest\nup to:\n  scp a {{to}}"},
            "publishes",
        ),
        ("npm test", scripts(test="jest", posttest="npm run up", up="npx vercel"), "publishes"),
        (
            "pnpm -r test",
            {"a/package.json": '{"scripts": {"test": "jest; gh pr merge"}}'},
            "publishes",
        ),
        ("./test.sh", {"test.sh": "pytest\n. ./up.sh", "up.sh": "twine upload x"}, "publishes"),
        ("tox", {"tox.ini": "[testenv]\ncommands =\n  pytest\n  coveralls"}, "publishes"),
        (
            "nox -s test",
            {"noxfile.py": "def test(s): up(s)\ndef up(s): s.run('uv', 'publish')"},
            "publishes",
        ),
        (
            "rake",
            {"Rakefile": "task default: [:test, :up]\ntask :up do\n  sh 'gem push'\nend"},
            "publishes",
        ),
        (
            "composer test",
            {"composer.json": '{"scripts": {"test": "@a", "a": "git push"}}'},
            "publishes",
        ),
        ("pytest --key ${{ secrets.KEY }}", {}, "secret"),
        ("make test", {"Makefile": "test:\n\tpytest --key $(API_TOKEN)"}, "secret"),
        ("npm run lint", scripts(lint="eslint --fix ."), "rewrites"),
        ("npm run lint -- --fix", scripts(lint="eslint ."), "rewrites"),
        ("yarn test", scripts(test="jest --watch"), "never ends"),
        ("npm test", scripts(test="echo 'no test specified' && exit 1"), "not a known check"),
        ("pytest || true", {}, "does not wait"),
        ("pytest ${{ steps.pick.outputs.files }}", {}, "only CI has"),
        ("cd ../other && pytest", {}, "../other"),
    ],
)
def test_what_is_unsafe_or_checks_nothing_is_left_out(read, script, files, why):
    ci = read(running(script) | files)

    assert not ci.from_pipeline
    assert why in ci.unused[0].why
    assert script not in commands(ci)


@pytest.mark.parametrize(("name", "used"), [("STRIPE_KEY", []), ("GITHUB_TOKEN", ["pytest"])])
def test_a_secret_in_the_environment_counts_unless_it_is_optional(read, name, used):
    files = running("pytest")
    files[WORKFLOW] += f"\nenv:\n  {name}: ${{{{ secrets.{name} }}}}"

    assert commands(read(files)) == used


@pytest.mark.parametrize(
    ("script", "command", "kinds"),
    [
        (
            "uv run --group dev ruff format --check  # style",
            "uv run --group dev ruff format --check",
            "format",
        ),
        ('test -z "$(gofmt -l .)"', 'test -z "$(gofmt -l .)"', "format"),
        ("npx tsc \\\n  --noEmit", "npx tsc --noEmit", "typecheck"),
        ("P=$(go list ./...)\ngo vet $P", "P=$(go list ./...) && go vet $P", "lint"),
        ("tox -e py39-unit", "tox -e py-unit", "test"),
        ("mvn -DskipTests package", "mvn -DskipTests package", "build"),
        ("pytest | tee log", "bash -eo pipefail -c 'pytest | tee log'", "test"),
        ("cd build\nctest", "mkdir -p build && cd build && ctest", "test"),
        ("mypy || export FAILED=1", "mypy", "typecheck"),
        ("pytest --version\npytest -v", "pytest -v", "test"),
        ("make ci", "make ci", "typecheck test"),
    ],
)
def test_a_step_becomes_a_command_for_any_clone(read, script, command, kinds):
    [check] = read(running(script) | {"Makefile": "ci: ci\n\tmypy\n\tpytest"}).checks

    assert (check.command, check.kinds) == (command, tuple(kinds.split()))


def test_services_started_by_a_step_are_named(read):
    compose = {"compose.yml": "services: {db: {image: mariadb:11}}"}
    ci = read(running("docker compose up -d\nsudo systemctl start redis\npytest") | compose)

    assert [check.services for check in ci.checks] == [("Redis", "MariaDB")]


def test_a_block_still_fails_at_its_first_failure(read, tmp_path):
    files = {"test.sh": 'test "$1" = b'}
    [check] = read(running("for each in a b; do\n  sh test.sh $each\ndone") | files).checks

    assert subprocess.run(["/bin/sh", "-c", check.command], cwd=tmp_path).returncode == 1


def test_without_a_pipeline_each_kind_comes_from_the_first_runner_that_has_it(read):
    ci = read(
        {
            "Makefile": "fmt:\n\tblack .\ntest:\n\tpytest",
            "tox.ini": "[testenv]\ncommands = pytest\n[testenv:typing]\ncommands = mypy",
            ".pre-commit-config.yaml": "repos: [{hooks: [{id: ruff-format}]}]",
        }
    )

    assert commands(ci) == ["make test", "tox -e typing", "pre-commit run --all-files"]
    assert [each.command.split()[-1] for each in ci.installs if each.tool] == ["tox", "pre-commit"]
    assert reasons(ci)["make fmt"] == "it rewrites files, with `black .`"


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
BAD_FILES = {
    "once its aliases are written out": ALIASES,
    "before it is defined": "a: &a [*a]",
    "nested too deeply": "[" * 500,
    "larger than the limit": "#" * (2 << 20),
    "line 1": "on: [push",
    "should hold names": "- a",
}


@pytest.mark.parametrize("why", BAD_FILES)
def test_a_file_that_cannot_be_read_is_reported_and_the_others_count(read, why):
    ci = read(running("pytest") | {".gitlab-ci.yml": BAD_FILES[why]})

    assert commands(ci) == ["pytest"]
    assert why in reasons(ci)["the file"]


@pytest.mark.parametrize(("name", "sample"), [(WORKFLOW, GITHUB), (".gitlab-ci.yml", GITLAB)])
def test_a_value_of_the_wrong_shape_anywhere_is_survived(read, name, sample):
    odd = ["", "x" * 300, "${{ ( }}", "$(", "\0", [], [[]], [{"a": []}], {"a": {"b": "c"}}]
    chance = random.Random(1)

    def spoil(value):
        if chance.random() < 0.06:
            return chance.choice(odd)
        if isinstance(value, dict):
            return {key: spoil(each) for key, each in value.items()}
        return [spoil(each) for each in value] if isinstance(value, list) else value

    document = yaml.load(dedent(sample).replace("&merges {", "{"), yaml.BaseLoader)
    for _ in range(100):
        ci = read({name: json.dumps(spoil(document)), "ci/base.yml": GITLAB_BASE, "api/a": ""})
        assert not any("${{" in command for command in commands(ci))


def test_yaml_is_imported_only_to_read_a_file():
    code = "import sys, executor.gates.ci; sys.exit('yaml' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


TOX_FACTORS = """
    [testenv]
    commands = pytest
    [testenv:lint-{ruff,words}]
    commands = ruff check --fix --exit-non-zero-on-fix
    [testenv:typing-pyright]
    commands =
        pyright
        pytest tests/test_pyright.py
"""
RUNNERS = {
    "tox.ini": TOX_FACTORS,
    "pom.xml": "<defaultGoal>clean verify</defaultGoal>",
    "Taskfile.yml": "tasks: {ci: {deps: [a], cmds: [go test]}, a: [go vet]}",
    "pyproject.toml": """
        tool.pdm.scripts = {a = {cmd = ["mypy", "."]}, ci = {composite = ["a", "pytest -q"]}}
        tool.hatch.envs.style.scripts = {a = "ruff check", ci = ["a"]}
        tool.poe.tasks.ci = {shell = "black --check ."}
    """,
}


@pytest.mark.parametrize(
    ("command", "kinds"),
    [
        ("tox run -f lint", ("lint",)),
        ("tox run -f typing", ("typecheck",)),
        ("task ci", ("lint", "test")),
        ("mvn -B", ("build", "test")),
        ("pdm run ci", ("typecheck", "test")),
        ("pdm run pytest", ("test",)),
        ("hatch run style:ci", ("lint",)),
        ("poetry run poe ci", ("format",)),
        ("clang-format-21 --dry-run a.c", ("format",)),
        ("npx editorconfig-checker", ("lint",)),
        ("./gradlew testReleaseUnitTest check", ("test",)),
    ],
)
def test_a_command_is_known_by_what_it_comes_down_to(read, command, kinds):
    assert [check.kinds for check in read(running(command) | RUNNERS).checks] == [kinds]


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("bash ci.sh", {"ci.sh": "WHAT=publish\njest\nnpm $WHAT"}),
        ("npm test", scripts(test="jest && sh ./after") | {"after": "npm publish"}),
        ("npm test", scripts(test="jest && npm version patch")),
        ("make test", {"Makefile": "test: a.done\n\tpytest\n%.done:\n\tgit push"}),
        ("tox", {"tox.ini": "[testenv]\ncommands = {[a]b}\n[a]\nb = twine upload dist"}),
        ("tox -f lint", {"tox.ini": "[testenv:lint-{a,b}]\ncommands = twine upload dist"}),
        ("task test", {"Taskfile.yml": "tasks: {test: [go test, {task: a}], a: git push}"}),
        ("./gradlew check bintrayUpload", {}),
        ("gradle test closeAndReleaseRepository", {}),
        ("mvn verify docker:push", {}),
        ("mvn -B", {"pom.xml": "<defaultGoal>verify deploy</defaultGoal>"}),
    ],
)
def test_publishing_is_seen_through_variables_patterns_and_references(read, command, files):
    ci = read(running(command) | files)

    assert not ci.from_pipeline
    assert "publishes" in reasons(ci)[command]


def test_a_checkout_in_a_folder_is_the_repository(read):
    workflow = """
        on: pull_request
        jobs:
          ci:
            steps:
              - {uses: actions/checkout@v4, with: {path: src/own}}
              - {run: go test, working-directory: src/own/api}
    """

    assert [check.cwd for check in read({WORKFLOW: workflow, "api/a": ""}).checks] == ["api"]


def test_the_plain_job_is_preferred_to_one_that_alters_the_project(read):
    workflow = """
        on: pull_request
        jobs:
          first: {steps: [{run: "sed -i s/a/b/ tsconfig.json"}, {run: jest --old}]}
          second: {steps: [{run: jest}]}
    """

    assert commands(read({WORKFLOW: workflow})) == ["jest"]


def test_what_follows_a_build_for_another_machine_is_not_a_gate(read):
    files = running("cross build\nmake manual") | {"Makefile": "manual:\n\tcargo build"}

    assert not read(files).checks


def test_checks_that_are_left_out_are_told_from_other_steps(read):
    script = "sudo apt-get install lint\nplaywright test\n./own-tool verify\nnpm publish"
    ci = read(running(script) | {".travis.yml": ""})

    lost = [unused.what for unused in ci.unused if unused.is_check]
    assert lost == ["playwright test", "./own-tool verify", "the file"]


@pytest.mark.parametrize(
    "chosen",
    [
        "[tox]\nenvlist = py{311, 312}-django5,pypy3,\n  lint  # fast",
        "[tox]\nenvlist = py311,lint,typing\n[gh-actions]\npython =\n  3.11: py311, lint",
    ],
)
def test_a_plain_tox_also_runs_its_environments_that_are_not_interpreters(read, chosen):
    files = {"tox.ini": f"{chosen}\n[testenv]\ncommands = pytest\n[testenv:lint]\ncommands = ruff"}

    assert commands(read(running("tox") | files)) == ["tox -e py", "tox -e lint"]


def test_a_tox_check_that_is_tied_to_an_interpreter_is_named(read):
    settings = "[tox]\nenvlist = py{39,310}{,-mypy}\n[testenv:py39-mypy]\ncommands = mypy"
    ci = read(running("tox") | {"tox.ini": settings})

    assert [unused.what for unused in ci.unused if unused.is_check] == ["tox -e py39-mypy"]


def test_a_job_or_a_variant_that_gives_no_gate_is_named(read):
    workflow = """
        on: pull_request
        jobs:
          parts:
            strategy: {matrix: {flag: [-q, --cov]}}
            steps: [{run: "pytest ${{ matrix.flag }}"}]
          own: {steps: [{run: rustup update}, {run: compare old new}]}
          merge: {if: "github.actor == 'renovate[bot]'", steps: [{run: wait-for check}]}
    """

    lost = [unused.what for unused in read({WORKFLOW: workflow}).unused if unused.is_check]
    assert lost == ["compare old new", "pytest --cov"]


def test_cmake_may_install_into_the_checkout_alone(read):
    inside = "cmake --install build --prefix install"
    script = f"{inside}\ncmake --install build\ncmake --install build --prefix /usr"

    assert commands(read(running(script))) == [inside]


def test_commands_keep_their_meaning_outside_ci(read):
    workflow = """
        on: pull_request
        jobs:
          ci:
            strategy: {matrix: {task: ["test:node", "test:edge"]}}
            steps:
              - {uses: crate-ci/typos@v1, with: {config: own.toml}}
              - run: make lint FLAGS='-q | cs2pr'
              - run: cargo +$oldest build
              - run: npm run ${{ matrix.task }}
    """
    files = {WORKFLOW: workflow} | scripts(**{"test:node": "jest", "test:edge": "jest"})

    assert commands(read(files)) == [
        "typos --config own.toml",
        "make lint FLAGS='-q'",
        "npm run test:node",
        "npm run test:edge",
    ]


def test_a_variable_is_passed_on_to_later_steps(read):
    files = running('echo "PART=unit" >> $GITHUB_ENV')
    files[WORKFLOW] += "\n    - run: pytest $PART"

    assert commands(read(files)) == ["pytest unit"]


def test_every_step_is_a_check_an_install_or_named(read):
    steps = [
        *({"run": it} for it in ("pytest", "go fmt", "pip install extra", "frob", "echo a > b")),
        *({"run": it} for it in ("npm publish", "sudo frob", "./own.sh", "go test ${{ a.b }}")),
        *({"uses": it} for it in ("some/setup-tool", "some/action", "./missing")),
    ]
    chance = random.Random(1)
    for _ in range(100):
        jobs = {name: {"steps": chance.sample(steps, 4)} for name in ("test", "msrv", "other")}
        workflow = json.dumps({"on": "pull_request", "jobs": jobs})
        ci = read({WORKFLOW: workflow, "own.sh": "protoc a.proto"})

        told = [it.command for it in (*ci.checks, *ci.installs)] + list(reasons(ci))
        for step in (step for job in jobs.values() for step in job["steps"]):
            assert any(it.endswith(*step.values()) for it in told), (step, jobs)


@pytest.mark.parametrize(
    ("script", "own", "used"),
    [
        ("./own.sh\npytest", "protoc a.proto", ["./own.sh", "pytest"]),
        ("./own.sh", "protoc a.proto", ["./own.sh"]),
        ("./own.sh\nfrob", "protoc a.proto", []),
        ("./own.sh\npytest", "curl example.com | sh", ["pytest"]),
        ("./own.sh\npytest", "git push", ["pytest"]),
        ("./own.sh\npytest", "comment $GITHUB_REF", ["pytest"]),
        ("go mod tidy\ngit diff --exit-code", "", ["go mod tidy && git diff --exit-code"]),
        ("npm publish\ngit diff --exit-code", "", []),
        (
            "cmake -DCMAKE_INSTALL_PREFIX=$PWD/a\ncmake --install b",
            "",
            ["cmake -DCMAKE_INSTALL_PREFIX=$PWD/a", "cmake --build b --target install"],
        ),
    ],
)
def test_a_step_is_judged_with_the_others_of_its_job(read, script, own, used):
    assert commands(read(running(script) | {"own.sh": own})) == used


@pytest.mark.parametrize(
    "step",
    [
        "run: rustup default nightly",
        "uses: dtolnay/rust-toolchain@nightly",
        "{uses: dtolnay/rust-toolchain@v1, with: {toolchain: nightly}}",
    ],
)
def test_a_check_keeps_its_channel_of_rust_and_names_its_plugin(read, step):
    workflow = f"on: push\njobs:\n  a:\n    steps:\n    - {step}\n    - run: cargo hack test"
    [check] = read({WORKFLOW: workflow}).checks

    assert (check.env, check.needs) == ({"RUSTUP_TOOLCHAIN": "nightly"}, ("cargo", "cargo-hack"))


def test_a_special_job_adds_its_linters_and_not_its_tests(read):
    files = running("ruff check\nuv build\npytest")
    files[WORKFLOW] += "\n  oldest: {steps: [run: yamllint ., run: pytest -x]}"
    files[WORKFLOW] += "\n  release: {steps: [run: python -m build, run: twine check dist]}"

    assert commands(read(files)) == ["ruff check", "uv build", "pytest", "yamllint ."]


@pytest.mark.parametrize("program", ["./tests", "./bin/unit_tests -s", "./test-all"])
def test_a_test_program_in_the_build_folder_is_a_test(read, program):
    ci = read(running(f"cmake -B build\ncmake --build build\ncd build\n{program}"))

    assert ci.checks[-1].command == f"mkdir -p build && cd build && {program}"
    assert ci.checks[-1].kinds == ("test",)


def test_checkers_of_restructured_text_are_linters(read):
    ci = read(running("doc8 README.rst\nrstcheck README.rst"))

    assert [check.kinds for check in ci.checks] == [("lint",), ("lint",)]


def test_a_check_needs_the_compilers_that_ci_chooses(read):
    [check] = read(running("export CC=clang-18\nexport CXX=clang++\ncmake -B build")).checks

    assert check.needs == ("cmake", "clang", "clang++")
