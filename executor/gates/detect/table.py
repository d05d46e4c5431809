"""The rules of each toolchain that needs no code of its own.

A formatter or linter needs two signs where it can have them: the project installs it, and
configures it.
"""

from executor.gates.detect.rules import Option, Rules, Sign


def _gem(name: str) -> Sign:
    return Sign("Gemfile gems.rb *.gemspec Gemfile.lock", rf"^[^#\n]*[\"' ]{name}[\"' ]")


def _package(name: str) -> Sign:
    return Sign("composer.json", f'"{name}"')


def _plugin(name: str) -> Sign:
    return Sign("pom.xml", f"<artifactId>{name}</artifactId>")


# `verify` and `check` also run the integration tests and the linters that the build binds to them.
MAVEN = Rules(
    tool="mvn",
    wrapper="mvnw",
    gates={
        "format": [Option("$TOOL -B spotless:check", _plugin("spotless-maven-plugin"))],
        "test": [
            Option("$TOOL -B verify -Dgpg.skip", _plugin("maven-gpg-plugin")),
            Option("$TOOL -B verify"),
        ],
    },
)
# A daemon would outlive its sandbox, and keep that sandbox's view of the disk.
GRADLE = Rules(
    tool="gradle", wrapper="gradlew", gates={"test": [Option("$TOOL --no-daemon check")]}
)

_SPECS = (Sign("spec/**/*_spec.rb"), _gem(r"rspec(-\w+)?"))
_MINITESTS = Sign("test/**/*_test.rb test/**/test_*.rb")
_RAILS_TESTS = (Sign("bin/rails"), Sign("config/application.rb"), Sign("test/**/*_test.rb"))
_EVERY_TEST = """'Dir["./test/**/{test_*,*_test}.rb"].sort.each { |file| require file }'"""
RUBY = Rules(
    setup=[Option("bundle install")],
    locked=("Gemfile.lock", "BUNDLE_FROZEN=true bundle install"),
    gates={
        "lint": [
            Option("bundle exec rubocop", Sign(".rubocop.yml"), _gem(r"rubocop[\w-]*")),
            Option("bundle exec standardrb", _gem("standard")),
        ],
        "typecheck": [Option("bundle exec srb tc", Sign("sorbet/config"), _gem("sorbet"))],
        "test": [
            Option("bundle exec rspec && bin/rails test", *_SPECS, *_RAILS_TESTS),
            Option("bundle exec rspec", *_SPECS),
            Option("bin/rails test", *_RAILS_TESTS),
            Option("bundle exec rake test", Sign("Rakefile", r"TestTask|task\W+test\b(?!:\w)")),
            Option(f"bundle exec ruby -Ilib -Itest -e {_EVERY_TEST}", _MINITESTS),
        ],
    },
)

_COMPOSER_INSTALL = "composer install --no-interaction --no-progress"
_LARAVEL_KEY = "{ [ -f .env ] || { cp .env.example .env && php artisan key:generate; }; }"
_PHPUNIT_SETTINGS = Sign("phpunit.xml phpunit.xml.dist phpunit.dist.xml")
_PHPUNIT = _package("phpunit/phpunit")
_REPORT = '--log-junit "$TMPDIR/phpunit.xml"'
PHP = Rules(
    setup=[
        Option(f"{_COMPOSER_INSTALL} && {_LARAVEL_KEY}", Sign("artisan"), Sign(".env.example")),
        Option(_COMPOSER_INSTALL),
    ],
    locked=("composer.lock", _COMPOSER_INSTALL),
    gates={
        "format": [
            Option("vendor/bin/pint --test", _package("laravel/pint"), Sign("pint.json")),
            Option(
                "vendor/bin/php-cs-fixer fix --dry-run --diff --using-cache=no",
                _package("friendsofphp/php-cs-fixer"),
                Sign(".php-cs-fixer.php .php-cs-fixer.dist.php"),
            ),
        ],
        "lint": [
            Option(
                "vendor/bin/phpcs",
                _package(r"[\w/-]*(php_codesniffer|coding-standards?)"),
                Sign("phpcs.xml phpcs.xml.dist .phpcs.xml .phpcs.xml.dist"),
            )
        ],
        "typecheck": [
            Option(
                "vendor/bin/phpstan analyse --no-progress",
                _package(r"\w+/(phpstan|larastan)"),
                Sign("phpstan.neon phpstan.neon.dist phpstan.dist.neon", r"^\s*paths:"),
            ),
            Option("vendor/bin/psalm", _package("vimeo/psalm"), Sign("psalm.xml psalm.xml.dist")),
        ],
        "test": [
            Option(f"php artisan test {_REPORT}", Sign("artisan"), _PHPUNIT_SETTINGS),
            Option(f"vendor/bin/pest {_REPORT}", _package("pestphp/pest")),
            Option(f"vendor/bin/phpunit {_REPORT}", _PHPUNIT, _PHPUNIT_SETTINGS),
            Option("composer run-script --timeout=0 test", Sign("composer.json", r'"test"\s*:')),
            Option(f"vendor/bin/phpunit {_REPORT} tests", _PHPUNIT, Sign("tests/**/*Test.php")),
            Option("vendor/bin/simple-phpunit", _package("symfony/phpunit-bridge")),
            Option(f"vendor/bin/phpunit {_REPORT}", _PHPUNIT_SETTINGS),
        ],
    },
)

DOTNET_MANIFESTS = "*.sln *.slnx *.csproj *.fsproj *.vbproj"
_DOTNET_TESTS = Sign(
    "**/*.??proj **/Directory.*.props", r"(?i)NET\.Test\.Sdk|\"(xunit|[nt]unit|mstest)\b"
)
DOTNET = Rules(
    tool="MSBUILDDISABLENODEREUSE=1 dotnet",  # as with Gradle's daemon
    targets=DOTNET_MANIFESTS,
    setup=[Option("$TOOL restore $TARGET")],
    gates={
        "build": [Option("$TOOL build $TARGET")],
        "test": [Option("$TOOL test $TARGET", _DOTNET_TESTS)],
    },
)

# `mix new` writes `.formatter.exs`, so that alone does not show that the code is kept formatted.
_FORMATS = Sign(
    "mix.exs Makefile README.md CONTRIBUTING.md AGENTS.md lefthook.yml .pre-commit-config.yaml",
    r"\bmix format\b|--check-formatted",
)
ELIXIR = Rules(
    setup=[Option("mix deps.get")],
    locked=("mix.lock", "mix deps.get"),
    gates={
        "format": [Option("mix format --check-formatted", Sign(".formatter.exs"), _FORMATS)],
        "lint": [Option("mix credo", Sign("mix.exs", r"\{:credo\b"), Sign(".credo.exs"))],
        "build": [Option("mix compile")],
        "test": [Option("mix test", Sign("test/**/*_test.exs apps/*/test/**/*_test.exs"))],
    },
)

_CMAKE_PROJECT = Sign("CMakeLists.txt", r"(?i)^\s*project\s*\(")
_CMAKE_BUILD = "cmake -S . -B build && cmake --build build"
_CTEST = "ctest --test-dir build --output-on-failure --no-tests=error"
CMAKE = Rules(
    gates={
        "build": [Option(_CMAKE_BUILD, _CMAKE_PROJECT)],
        # CTest builds nothing, so by itself it would test the programs of an earlier commit.
        "test": [
            Option(
                f'{_CMAKE_BUILD} && {_CTEST} --output-junit "$TMPDIR/ctest.xml"',
                _CMAKE_PROJECT,
                Sign("**/CMakeLists.txt **/*.cmake", r"(?i)^\s*(enable_testing|include\W+CTest)\b"),
            )
        ],
    }
)

DENO_MANIFESTS = "deno.json deno.jsonc"
_DENO_TASK = Sign(DENO_MANIFESTS, r'"test"\s*:\s*(\{\s*"command"\s*:\s*)?"(?![^"]*--watch)')
DENO = Rules(
    setup=[Option("deno install --no-lock")],
    locked=("deno.lock", "deno install --frozen"),
    gates={
        "format": [Option("deno fmt --check", Sign(DENO_MANIFESTS, r'"fmt"\s*:'))],
        "lint": [Option("deno lint", Sign(DENO_MANIFESTS, r'"lint"\s*:'))],
        "test": [
            Option("deno task test", _DENO_TASK),
            Option(
                'deno test --allow-all --junit-path "$TMPDIR/deno.xml"',
                Sign("**/*[._]test.[jt]s **/*[._]test.[jt]sx **/test.[jt]s"),
            ),
        ],
    },
)
