"""Each toolchain's commands follow from the files of one folder."""

import pytest

from executor.gates.detect import detect, is_dependency_file
from executor.gates.detect.catalogue import toolchains_in

REPORT = '--log-junit "$TMPDIR/phpunit.xml"'
RAILS = {"Gemfile": "gem 'rails'", "bin/rails": "", "config/application.rb": ""}
SPECS = {"Gemfile": 'gem "rspec-rails"', "spec/models/a_spec.rb": ""}
XUNIT = '<PackageReference Include="xunit" />'


@pytest.fixture
def found(tmp_path):
    def write_and_look(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())
        return {it.name: it for it in toolchains_in(tmp_path)}

    return write_and_look


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        ({"pom.xml": ""}, "mvn -B verify"),
        ({"settings.gradle.kts": ""}, "gradle --no-daemon check"),
        (SPECS, "bundle exec rspec"),
        (RAILS | {"test/a_test.rb": ""}, "bin/rails test"),
        (RAILS | SPECS | {"test/a_test.rb": ""}, "bundle exec rspec && bin/rails test"),
        ({"Gemfile": "", "Rakefile": "Rake::TestTask.new"}, "bundle exec rake test"),
        ({"Gemfile": "", "test/test_a.rb": ""}, "require file }'"),
        ({"composer.json": "{}", "artisan": "", "phpunit.xml": ""}, f"artisan test {REPORT}"),
        ({"composer.json": '{"pestphp/pest": 1}', "phpunit.xml": ""}, f"vendor/bin/pest {REPORT}"),
        ({"composer.json": '{"phpunit/phpunit": 1}', "tests/ATest.php": ""}, f"{REPORT} tests"),
        ({"a.sln": "", "tests/a/a.csproj": XUNIT}, "dotnet test"),
        ({"My shop.sln": "", "a.csproj": XUNIT}, "dotnet test './My shop.sln'"),
        ({"mix.exs": "", "apps/a/test/a_test.exs": ""}, "mix test"),
        ({"CMakeLists.txt": "\ufeffPROJECT(a)\r\ninclude(CTest)\r\n"}, 'ctest.xml"'),
        ({"package.json": "{}", "bun.lock": "", "a.test.ts": ""}, 'bun.xml"'),
        ({"deno.json": '{"tasks": {"test": "deno test"}}'}, "deno task test"),
        ({"deno.json": '{"tasks": {"test": "deno test --watch"}}', "a_test.ts": ""}, 'deno.xml"'),
        ({"Pipfile": "", "setup.cfg": "", "test_a.py": "def test_a(): ..."}, "python3 -m pytest"),
    ],
)
def test_the_test_command(found, files, ending):
    [toolchain] = found(files).values()

    assert toolchain.gates["test"].endswith(ending)


@pytest.mark.parametrize(
    "files",
    [
        {"Gemfile": "gem 'jekyll'\n# gem 'rspec'", "spec/a_spec.rb": ""},
        {"CMakeLists.txt": "project(a)\n# enable_testing()"},
        {"a.csproj": ""},
        {"mix.exs": "", "deps/a/test/a_test.exs": ""},
    ],
)
def test_a_project_without_tests_is_named_and_has_no_test_gate(found, files):
    [toolchain] = found(files).values()

    assert "test" not in toolchain.gates


def test_a_wrapper_is_preferred_even_if_it_is_not_executable(found, tmp_path):
    assert found({"pom.xml": "", "mvnw": ""})["maven"].gates == {"test": "sh mvnw -B verify"}
    (tmp_path / "mvnw").chmod(0o755)

    maven = found({})["maven"]

    assert (maven.gates, maven.program) == ({"test": "./mvnw -B verify"}, "java")


def test_a_linter_must_be_both_installed_and_configured(found):
    assert "lint" not in found(SPECS | {".rubocop.yml": ""})["ruby"].gates
    assert found({"Gemfile": "gem 'rubocop-rails'"})["ruby"].gates == {
        "lint": "bundle exec rubocop"
    }


def test_the_formatter_settings_that_mix_generates_are_no_sign_of_use(found):
    assert "format" not in found({"mix.exs": "", ".formatter.exs": ""})["elixir"].gates
    assert "format" in found({"CONTRIBUTING.md": "Run `mix format`."})["elixir"].gates


def test_a_package_json_is_denos_if_deno_installs_it_and_nothing_else_does(found):
    assert list(found({"deno.json": "{}", "package.json": "{}"})) == ["deno"]
    assert "node" in found({"package.json": '{"scripts": {"test": "vitest run"}}'})

    [deno] = found({"deno.lock": ""}).values()

    assert (deno.setup, deno.gates) == ("deno install --frozen", {"test": "deno task test"})
    assert found({"package-lock.json": ""})["node"].gates == {"test": "npm run test"}


def test_laravel_gets_its_key_but_only_the_install_suits_any_gates(found):
    files = ["composer.json", "composer.lock", "artisan", ".env.example", "phpunit.xml"]

    php = found(dict.fromkeys(files, "{}"))["php"]

    assert php.setup.startswith(f"{php.locked_setup} && ")
    assert "key:generate" in php.setup.removeprefix(php.locked_setup)


def test_what_relies_on_detection_gets_no_new_gates(found, tmp_path):
    front_end = {"package.json": '{"scripts": {"build": "vite build"}}'}

    assert list(found(SPECS | front_end)) == ["node", "ruby"]
    assert detect(tmp_path).gates == {"build": "npm run build"}


def test_their_dependency_files_are_known():
    paths = ["a/pom.xml", "Gemfile.lock", "a/a.csproj", "gradle/libs.versions.toml", "bun.lock"]

    assert list(filter(is_dependency_file, [*paths, "manage.py"])) == paths
