"""Choosing among the jobs and variants of a pipeline."""

import pytest
import yaml

from executor.gates.ci import read_ci


@pytest.fixture
def read(tmp_path):
    def read(**jobs):
        path = tmp_path / ".github/workflows/ci.yml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(yaml.dump({"on": "pull_request", "jobs": jobs}, sort_keys=False))
        return read_ci(tmp_path)

    return read


def job(*steps, on="ubuntu-latest", **matrix):
    steps = [{"run": step} if isinstance(step, str) else step for step in steps]
    return {"runs-on": on, "strategy": {"matrix": matrix}, "steps": steps}


def commands(found):
    return [each.command for each in found]


@pytest.mark.parametrize(
    ("command", "values", "kept"),
    [
        ("cargo test --features {}", ["serde", "std"], 2),
        ("pytest tests/{}", ["unit", "api"], 2),
        ("mvn verify -Djdk={}", ["17", "21"], 1),
        ("pytest {}", ["-q", "--cov"], 1),
        ("cmake -B build -DTYPE={}", ["Debug", "Release"], 1),
    ],
)
def test_a_variant_counts_unless_it_is_a_repeat(read, command, values, kept):
    ci = read(ci=job(command.format("${{ matrix.x }}"), x=values))
    assert commands(ci.checks) == [command.format(value) for value in values[:kept]]


def test_a_side_job_counts_if_it_needs_no_more_packages(read):
    ci = read(
        test=job("cargo build", "cargo test"),
        no_std=job("cargo build --no-default-features"),
        compat=job("pip install old", "cargo test --features old"),
    )
    assert commands(ci.checks) == ["cargo build", "cargo test", "cargo build --no-default-features"]


def test_a_repeat_adds_its_linter_and_not_its_build(read):
    ci = read(test=job("cargo test"), msrv=job("cargo clippy", "cargo check"))
    assert commands(ci.checks) == ["cargo test", "cargo clippy"]


def test_one_build_folder_is_configured_once(read):
    first = ["cmake -B build", "ctest --test-dir build"]
    assert commands(read(gcc=job(*first), clang=job("cmake -B build -DX=1")).checks) == first


def test_another_system_stands_in_only_if_linux_has_no_tests(read):
    mac = job("./gradlew build", "swift test", on="macos-latest")
    assert commands(read(mac=mac).checks) == ["./gradlew build"]
    assert commands(read(mac=mac, linux=job("./gradlew test")).checks) == ["./gradlew test"]


def test_what_is_installed_after_the_last_gate_is_no_set_up(read):
    ci = read(ci=job("npm ci", "npx jest", "npm install jest@20", "npx jest"))
    assert commands(ci.installs) == ["npm ci"]


def test_a_secret_that_an_action_takes_rules_out_the_steps_after_it(read):
    login = {"uses": "browserstack/github-actions/setup-env@v1", "with": {"k": "${{ secrets.K }}"}}
    assert commands(read(ci=job("npx eslint .", login, "npx jest")).checks) == ["npx eslint ."]


def test_a_skipped_step_has_empty_outputs(read):
    tag = {"id": "tag", "if": "github.ref_type == 'tag'", "run": "echo"}
    assert commands(read(ci=job(tag, "pytest ${{ steps.tag.outputs.v }}")).checks) == ["pytest"]


def test_a_failure_that_a_later_step_reports_is_not_allowed(read):
    lint = {"id": "lint", "continue-on-error": True, "run": "flake8"}
    report = {"if": "steps.lint.outcome == 'failure'", "run": "exit 1"}
    assert commands(read(ci=job(lint, report)).checks) == ["flake8"]
    assert not read(ci=job(lint)).checks


@pytest.mark.parametrize(
    ("condition", "runs"),
    [
        ("!contains(github.event.pull_request.labels.*.name, 'skip')", True),
        ("contains(github.event.pull_request.labels.*.name, 'full')", False),
        ("github.event.pull_request && !github.event.pull_request.draft", True),
        ("!contains(github.event.head_commit.message, '[skip]')", True),
        ("startsWith(github.head_ref, 'release/')", False),
        ("github.ref_name == 'main'", False),
        ("github.event.inputs.version != ''", False),
    ],
)
def test_conditions_are_judged_for_an_ordinary_pull_request(read, condition, runs):
    assert bool(read(ci=job("pytest") | {"if": condition}).checks) == runs


def test_a_job_for_each_version_of_java_gives_one_check(read):
    test = "mvn test -D maven.compiler.source={0} -D maven.compiler.target={0}".format
    ci = read(**{f"build-{version}": job(test(version)) for version in (8, 17, 25)})
    assert commands(ci.checks) == [test(8)]


def test_a_branch_that_a_variant_never_takes_does_not_make_it_a_repeat(read):
    step = 'if [ "${{ matrix.x }}" = true ]; then cross test; else cargo test --lib; fi'
    ci = read(unit=job(step, x=["false", "true"]), other=job("cargo test --test cli"))
    assert commands(ci.checks) == ["cargo test --lib", "cargo test --test cli"]


def test_a_step_for_one_version_alone_is_a_gate(read):
    once = {"run": "pytest --autocommit", "if": "matrix.v == '2.0'"}
    ci = read(ci=job("pytest", once, v=["1.0", "2.0"]))
    assert commands(ci.checks) == ["pytest", "pytest --autocommit"]


def test_the_variant_that_lints_comes_first(read):
    rows = [{"v": "1.0", "flag": ""}, {"v": "2.0", "flag": "--warnings-as-errors", "lint": True}]
    ci = read(ci=job("mix compile ${{ matrix.flag }}", include=rows))
    assert commands(ci.checks) == ["mix compile --warnings-as-errors"]


def test_a_wide_matrix_gives_one_test_for_each_later_variant(read):
    steps = [f"cargo {it} --features ${{{{ matrix.x }}}}" for it in ("build", "doc", "test")]
    ci = read(ci=job(*steps, x=list("abcde")))
    assert commands(ci.checks)[9:] == ["cargo test --features d", "cargo test --features e"]
    assert "cargo doc --features e" in [it.what for it in ci.unused]


def test_a_step_is_named_once_for_all_platforms(read):
    targets = ["arm-unknown-linux-gnueabihf", "i686-unknown-linux-musl"]
    ci = read(ci=job("cross test --target ${{ matrix.x }}", x=targets))
    assert [it.why for it in ci.unused] == ["it needs Docker"]


@pytest.mark.parametrize(
    ("step", "warns"),
    [
        ("bundle exec mutant run", True),
        ("vendor/bin/infection", True),
        ("flake8 --exit-zero .", False),
        ("curl -fsSL https://example.com/install.sh | sh -s v1", False),
        ("uv python install 3.12", False),
        ("mix clean", False),
        ("mvn site -DgenerateReports=false", False),
    ],
)
def test_a_step_that_is_no_gate_warns_only_if_it_can_find_a_fault(read, step, warns):
    ci = read(ci=job("pytest", step))
    assert [(it.what, it.is_check) for it in ci.unused] == [(step, warns)]
