"""Steps of CI that are no gate as they stand, or that no list of known checks has."""

import subprocess

import pytest
import yaml

from executor.gates.ci import read_ci

DOWNLOAD = {"uses": "actions/download-artifact@v4"}
FACTORS = """
[tox]
env_list = py3{11,12}-{tests,mypy}
[testenv]
commands =
    tests: pytest
    mypy: mypy src
"""


@pytest.fixture
def read(tmp_path):
    def read(*steps, **job):
        steps = [{"run": step} if isinstance(step, str) else step for step in steps]
        workflow = {"on": "pull_request", "jobs": {"ci": {"steps": steps, **job}}}
        (tmp_path / ".github/workflows").mkdir(parents=True)
        (tmp_path / ".github/workflows/ci.yml").write_text(yaml.safe_dump(workflow))
        return read_ci(tmp_path)

    return read


def commands(found):
    return [each.command for each in found]


@pytest.mark.parametrize(
    ("step", "gate"),
    [
        ("black .", "black --check ."),
        ("uv run ruff format src", "uv run ruff format --check src"),
        ("ruff check --fix .", "ruff check ."),
        ("npx prettier --write .", "npx prettier --check ."),
        ("bundle exec rubocop -A", "bundle exec rubocop"),
        ("vendor/bin/pint", "vendor/bin/pint --test"),
        ("vendor/bin/php-cs-fixer fix -v", "vendor/bin/php-cs-fixer fix --dry-run -v"),
        ("black .\ngit diff --exit-code", "black . && git diff --exit-code"),
        ("mix coveralls.github --trace", "mix test --trace"),
        ("./gradlew --scan check", "./gradlew check"),
        ("cmake -B b -DCMAKE_CXX_COMPILER=g++-9", "cmake -B b -DCMAKE_CXX_COMPILER=g++"),
        ("prek run --from-ref origin/$BASE --to-ref HEAD", "prek run --all-files"),
        ("tox -e py3.14t", "tox -e py"),
        ("tox -f py$(echo 3.12 | tr -d .)", "tox -e py"),
        ("find src -exec shellcheck {} +", "find src -exec shellcheck {} +"),
        ("tox --py current", "tox -e py"),
        ("tox run -f py312", "tox run -e py"),
        ("tox run -f py312 tests", "tox run -e py-tests"),
        ("tox -e $(echo $PYTHON | tr -d .)-tests", "tox -e py-tests"),
        (
            "cross test --target x86_64-unknown-linux-gnu",
            "cargo test --target x86_64-unknown-linux-gnu",
        ),
        ("tox -e pypy3.11", "tox -e py"),
        ('if [[ "3.12" == pypy* ]]; then tox -e x; else pytest; fi', "pytest"),
        ("case linux-gnu in arm-*) cross test ;; a | *-gnu) cargo test ;; esac", "cargo test"),
        ("vendor/bin/unheard-of src", "vendor/bin/unheard-of src"),
        ("RAILS_ENV=test bin/rails db:setup", "RAILS_ENV=test bin/rails db:setup"),
    ],
)
def test_a_step_becomes_a_gate_that_does_its_checking_in_a_clone(read, tmp_path, step, gate):
    (tmp_path / ".pre-commit-config.yaml").write_text("repos: []")

    assert commands(read(step).checks) == [gate]


@pytest.mark.parametrize(
    "steps",
    [
        ["bundle exec danger"],
        ["bundle exec rake db:drop"],
        ["uv run tool upload"],
        ["pytest && find dist -exec twine upload {} + || false"],
        ["bundle exec generate", "git push"],
        ["bundle exec generate", {"uses": "peter-evans/create-pull-request@v7"}],
        [{"run": "bundle exec comment", "env": {"GH_TOKEN": "${{ secrets.GITHUB_TOKEN }}"}}],
    ],
)
def test_an_unknown_program_is_no_gate_where_it_may_do_more_than_check(read, steps):
    assert not read(*steps).checks


def test_tox_runs_on_the_sources_where_ci_gives_it_a_wheel(read):
    ci = read(
        DOWNLOAD,
        "tar xf dist/*.tar.gz\nrm -rf src\npip install tox",
        "tox run --installpkg dist/*.whl -f ${PYTHON}-tests",
    )

    assert commands(ci.checks) == ["tox run -e py-tests"]
    assert commands(ci.installs) == ["python3 -m pip install tox"]


def test_a_plain_tox_runs_the_commands_that_only_a_factor_has(read, tmp_path):
    (tmp_path / "tox.ini").write_text(FACTORS)

    assert {"tox -e py-tests", "tox -e py-mypy"} <= {*commands(read("tox").checks)}


@pytest.mark.parametrize(
    ("step", "install"),
    [
        ("pip install .", "python3 -m pip install -e ."),
        ("pip install -U '.[test]' tox", "python3 -m pip install -U -e '.[test]' tox"),
        ("pip install dist/*.whl", "python3 -m pip install -e ."),
        ("pip install -e .", "python3 -m pip install -e ."),
        ("pip install -r ./dev.txt", "python3 -m pip install -r ./dev.txt"),
        ("npm i -fg corepack", "npm install --prefix ./.venv -fg corepack"),
    ],
)
def test_an_install_follows_the_checkout_and_stays_inside_it(read, step, install):
    assert commands(read(step, "pytest").installs) == [install]


def test_tests_run_below_the_build_folder(read):
    ci = read("cmake -B build", {"run": "ctest", "working-directory": "build/test"})

    assert commands(ci.checks)[-1] == "mkdir -p build/test && cd build/test && ctest"


def test_a_build_is_kept_after_its_services_start(read):
    assert commands(read("A=b docker compose up", "mix compile").checks) == ["mix compile"]


def test_a_command_keeps_its_condition(read):
    ci = read("[ -f extra.txt ] && pip install -r extra.txt", "pytest")

    assert not ci.installs


def test_a_task_that_installs_gives_its_pip_commands_to_the_set_up(read, tmp_path):
    (tmp_path / "Makefile").write_text("init:\n\tpip install -r dev.txt\n\tpip install .")

    assert commands(read("make init", "pytest").installs) == [
        "python3 -m pip install -r dev.txt && python3 -m pip install -e ."
    ]


def test_a_global_composer_tool_goes_to_the_checkout(read):
    ci = read("composer global require phpstan/phpstan", "~/.composer/vendor/bin/phpstan analyse")

    assert commands(ci.checks) == ["phpstan analyse"]
    assert ci.installs[0].command.startswith('COMPOSER_HOME="$PWD/.venv/composer" ')


def test_tox_installs_the_project_in_the_gate_that_tests_it(read):
    ci = read("tox run -vv --notest -e py", "tox run --skip-pkg-install -e py")

    assert commands(ci.checks) == ["tox run -e py"]


def test_an_unknown_program_that_is_asked_to_test_counts_as_tests(read):
    assert read("bundle exec thor test:all").checks[0].kinds == ("test",)


def test_a_comparison_through_a_variable_is_joined_to_its_generator(read):
    ci = read('go mod tidy\nout=$(git status -s)\nif [ -z "$out" ]; then exit 0; fi\nexit 1')

    assert commands(ci.checks) == ["go mod tidy && git diff --exit-code"]


def test_a_tool_behind_a_task_is_needed_too(read, tmp_path):
    (tmp_path / "Makefile").write_text("lint:\n\tgolangci-lint run")

    assert read("make lint").checks[0].needs == ("make", "golangci-lint")


def test_a_comparison_that_only_tells_a_later_step_is_not_joined(read):
    ci = read("ruff check", 'git diff --quiet || echo "changed=1" >> $GITHUB_OUTPUT')

    assert commands(ci.checks) == ["ruff check"]


@pytest.mark.parametrize("end", ["exit $fail", "[ $fail = 0 ]"])
def test_a_loop_that_notes_its_failures_still_fails(read, tmp_path, end):
    loop = "for name in a b; do\n  ./absent/pytest $name || fail=1\ndone"
    (check,) = read(f"export A=b\nfail=0\n{loop}\n{end}").checks

    assert subprocess.run(["/bin/sh", "-c", check.command], cwd=tmp_path).returncode == 1


@pytest.mark.parametrize("step", ["(cd src && pytest)", "cd src && pytest || exit 1"])
def test_a_check_behind_a_change_of_folder_is_kept(read, tmp_path, step):
    (tmp_path / "src").mkdir()

    checks = read(f"{step}\nruff check").checks

    assert {it.command: it.cwd for it in checks} == {step: ".", "ruff check": "."}
    assert {it.needs for it in checks} == {("pytest",), ("ruff",)}


def test_an_unknown_command_in_a_subshell_is_named(read):
    step = "(cd tests && unheard-of ext.c)"

    assert [it.what for it in read(step, "pytest").unused if it.is_check] == [step]


@pytest.mark.parametrize("move", ["cd src || exit 1", "cd src || { echo no && exit 1; }"])
def test_a_change_of_folder_that_may_end_the_script_holds_for_later_lines(read, tmp_path, move):
    (tmp_path / "src").mkdir()

    assert [it.cwd for it in read(f"{move}\npytest").checks] == ["src"]


@pytest.mark.parametrize(
    "step",
    [
        "uv tool install --python-preference only-managed --python 3.14 tox --with tox-uv",
        "uv tool install --managed-python tox --with=tox-uv",
        "uv pip install --system --link-mode=copy tox tox-uv",
        "pipx install --python python3.12 tox tox-uv --include-deps",
    ],
)
def test_pip_gets_no_option_of_another_installer(read, step):
    assert commands(read(step, "pytest").installs) == ["python3 -m pip install tox tox-uv"]


def test_a_powershell_script_is_followed_and_needs_its_shell(read, tmp_path):
    (tmp_path / "build.ps1").write_text("dotnet build @options\ndotnet test --project $project\n")

    [check] = read("./build.ps1").checks

    assert (check.kinds, check.needs) == (("build", "test"), ("pwsh",))


def test_a_powershell_script_that_publishes_is_no_gate(read, tmp_path):
    (tmp_path / "build.ps1").write_text("dotnet test\ndotnet nuget push $package\n")

    assert not read("./build.ps1").checks


def test_a_compiler_in_a_folder_of_tests_builds_and_does_not_test(read):
    step = "(cd tests && gcc ext.c -o ext.so)"

    assert [(it.command, it.kind) for it in read(step).checks] == [(step, "build")]
