"""What known commands do. Each pattern is matched at the start of a command without its folder."""

import re

from executor.gates.ci.model import Kind


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(patterns)})(?![\w-])")


JVM = r"(?:mvnw?|gradlew?|sbt)"
CARGO = r"cargo(?: \+\S+| -\S+| hack| all-features|(?<=\w) (?:\d+|\S+,\S+))*"
CARGO_PLUGIN = re.compile(
    r"cargo(?: \+\S+)? (hack|nextest|llvm-cov|tarpaulin|machete|sort|udeps|shear|insta|rdme"
    r"|docs-rs|semver-checks|all-features|spellcheck)\b"
)
# Programs that no project's own packages bring, so that CI has them from an action or the system.
OUTSIDE_TOOL = _any(
    r"golangci-lint|staticcheck|gotestsum|gofumpt|goimports|revive|ginkgo|ninja|clang-format"
    r"|clang-tidy|cppcheck|shellcheck|shfmt|actionlint|hadolint|taplo|nix(?:-shell)?"
)
# Not npm's, which runs the package's `publish` script all the same.
TRIAL_RELEASE = r"(?:cargo|deno|jsr) publish(?: -\S+)*? --dry-run(?!\S)"
PUBLISHES = _any(
    r"dotnet publish .*(?:PublishProfile|PublishContainer)\S*",
    rf"(?!{TRIAL_RELEASE})(?:npm|pnpm|yarn|bun|deno|jsr|cargo|uv|poetry|flit|hatch|pdm|lerna"
    r"|changeset|vsce|ovsx|maturin"
    r"|pkg-pr-new|dart|flutter)(?: \S+)*? (?:un)?publish",
    r"(?:git|docker|podman|gem|helm|nuget|dotnet nuget|buf)(?: \S+)*? (?:--)?push",
    r"git (?:commit|tag -[as])|twine upload|mix hex.publish|mkdocs gh-deploy|mike deploy|gh-pages",
    r"publish|deploy|push|np|dep deploy|(?:p?npm|yarn) version (?:major|minor|patch)",
    r"wget .*--post\S*",
    r"semantic-release|release-it|goreleaser(?! check| build)|rake (?:\S+ )*(?:release|deploy)",
    rf"{JVM}(?: \S+)*? (?!-|\S*(?:ToMavenLocal|(?:assemble|test|lint|compile)Release))"
    r"\S*(?i:deploy|publish|release|upload|push|jib|sonar|coveralls|gpg:)\S*",
    r"gh|glab|aws|gcloud|gsutil|az|kubectl|ssh|scp|rsync .*\S:\S*|ansible-playbook|heroku|vercel",
    r"netlify|fly(?:ctl)?|surge|(?:firebase|wrangler|serverless|sls|cdk|sam"
    r"|kamal|cap)(?: \S+)*? deploy",
    r"(?:terraform|tofu) (?:apply|destroy|plan)|pulumi|helm (?:upgrade|install)",
    r"codecov|coveralls|php-coveralls|goveralls|mix coveralls.(?:github|post)"
    r"|sonar-scanner|chromatic",
    r"curl(?: \S+)*? (?:-X ?(?:POST|PUT|DELETE)|-[TFd]|--(?:upload-file|data\S*|form))",
)
REFUSED = {
    "it publishes or deploys": PUBLISHES,
    "it never ends": _any(
        r"(?!.*--watch(?:All)?[= ]false).* --watch(?:All)?|(?:tsc|mocha|vitest"
        r"|rollup)(?: \S+)*? -w",
        r"nodemon|ptw|watchexec|(?:cargo|vitest|dotnet) watch|mix test.watch|sphinx-autobuild",
    ),
    "it changes the system": _any(r"sudo|apt(?:-get)?|apk|yum|dnf|brew|systemctl|service"),
    "it needs Docker": _any(r"docker(?:-compose)?|podman|cross"),
    "it builds for another machine": _any(rf"{CARGO} .*--target[ =](?!x86_64-\w+-linux-gnu)\S+"),
    "it repeats the tests under Miri, far more slowly": _any(rf"{CARGO} miri"),
    "it repeats the tests for each mutation of the code, far more slowly": _any(
        rf"mutant run|infection|(?:dotnet )?stryker|mutmut|cosmic-ray|{CARGO} mutants",
        rf"{JVM} .*pitest",
    ),
    "it needs a browser that CI installs": _any(r"playwright|cypress"),
    "its result changes with the day's advisories": _any(
        r"(?:npm|pnpm|yarn|cargo|composer) audit|cargo deny|govulncheck|pip-audit|bundler?-audit",
        r"mix (?:hex|deps).audit|safety check",
    ),
}
CHECKING = r"--(?:check\S*|diff|dry-run|test|verify-no-changes|list-different|\S*exit-\S+)"
FORMATTER = (
    rf"black|isort|ruff format|{CARGO} fmt|rustfmt|mix format|deno fmt|dotnet format|pint|oxfmt"
    r"|php-cs-fixer(?: \S+)*? fix|taplo (?:fmt|format)|terraform fmt|dart format|stylua|zig fmt"
)
FIXES = _any(
    r"(?!.*--exit-non-zero).* --(?:fix|write|apply|autocorrect(?:-all)?|auto-correct|in-place"
    r"|update-?[sS]napshots?)(?!=false)",
    rf"(?!.* {CHECKING}(?![\w-])|.* -c\b)(?:{FORMATTER})",
    r"(?:gofmt|goimports|gofumpt|shfmt|prettier)(?: \S+)*? -\w?w|go fmt|go mod tidy(?! -diff)",
    r"rubocop(?: \S+)*? -[aA]|c(?:lang|make)-format(?: \S+)*? -i",
    r"(?:jest|vitest)(?: \S+)*? -u|phpcbf",
    rf"{JVM} .*(?:spotless:apply|spotlessApply)|golangci-lint fmt(?! .*diff)",
)
CHECKS: dict[Kind, re.Pattern[str]] = {
    "format": _any(
        FORMATTER,
        r"prettier|gofmt|goimports|gofumpt|shfmt|clang-format|dprint check"
        r"|biome format|php-cs-fixer|cmake-format|gersemi|golangci-lint fmt",
        rf"{JVM} .*(?:spotless:check|spotlessCheck|javaformat:validate|fmt:check)",
    ),
    "lint": _any(
        r"ruff(?! format)|flake8|pylint|pycodestyle|pydocstyle|bandit|codespell|typos|lint-imports",
        r"(?:pre-commit|prek) run|eslint|oxlint|stylelint|xo|standard|biome (?:check|ci|lint)|knip",
        r"(?:next|deno|buf|ng) lint|markdownlint\S*|yamllint|shellcheck|actionlint"
        r"|hadolint|publint|doc8|rstcheck",
        rf"golangci-lint run|go vet|go mod tidy|staticcheck|revive|{CARGO} clippy"
        r"|rubocop|standardrb",
        r"brakeman|phpcs|parallel-lint|composer validate|mix (?:credo|deps.unlock --check-unused)",
        rf"clang-tidy|cppcheck|{JVM} .*(?:checkstyle\S*|ktlintCheck|detekt|lint)|manage.py check",
        r"[\w-]*(?:lint|-checker|-check)(?!.* (?:--version|install))|deptry|vulture|zizmor|attw",
        r"composer[- ]normalize .*--dry-run|composer-unused|yard-junk",
        r"ecs|rector .*--dry-run|deptrac|reek|erb_lint",
        r"twine check|check-manifest|go mod verify|run-clang-tidy|mix (?:sobelow|xref)",
        rf"{CARGO} (?:machete|udeps|shear|spellcheck|semver-checks|update .*--locked)",
        rf"{CARGO} (?:doc|docs-rs|rustdoc)|mix docs .*--warnings-as-errors",
        r"mvnw?(?: \S+)*? [\w.:-]+:(?:check|validate|enforce)",
    ),
    "typecheck": _any(
        r"mypy|(?:based)?pyright|(?:ty|pyrefly|deno|astro) check"
        r"|(?:vue-)?tsc(?: \S+)*? --noEmit|tsd",
        r"svelte-check|flow check|phpstan|psalm|mix dialyzer|srb tc|steep check",
    ),
    "build": _any(
        rf"go build|{CARGO} (?:build|check)|mix compile|(?:dotnet|swift|uv|poetry|zig) build",
        r"(?:vite|next|nuxt|astro|ng|mkdocs) build|tsc(?!.* --noEmit)|tsup|webpack"
        r"|rollup|sphinx-build",
        r"build(?: -\S+)*$",  # python -m build
        rf"bazel(?:isk)? build|dotnet (?:pack|publish)|{CARGO} (?:bench .*--no-run|package|rustc)",
        rf"{TRIAL_RELEASE}|mix (?:hex|escript).build|wasm-pack build",
        r"cmake --install \S+ --prefix[ =]\w[\w/-]*$",
        r"cmake(?! -E| --install)|meson (?:setup|compile)|ninja|configure|autoreconf|autogen.sh",
        rf"{JVM} .*(?:compile|assemble|package|verify|install|build)",
    ),
    "test": _any(
        r"pytest|py.test|unittest|(?:manage.py|django|django-admin|artisan|rails"
        r"|hatch|ng|meson) test",
        r"jest|vitest|mocha|ava|tap|jasmine|karma|uvu|(?:node|tsx)(?: \S+)*? --test|bats|ctest",
        r"(?:go|richgo|bun|deno|mix|dotnet|swift|dart|flutter|bazel) test|gotestsum"
        r"|ginkgo|mix coveralls|bazelisk test|cmake --workflow",
        r"cmake --build .*(?:--target|-t)[ =](?:test|check)|ninja(?: \S+)*? (?:test|check)",
        rf"{CARGO} (?:test|nextest|llvm-cov(?! report| clean)|tarpaulin|insta test)|rspec"
        r"|pest|paratest|behat|codecept run|phpspec run|cucumber",
        r"(?:simple-)?phpunit(?! install)|gradlew? .*:check",
        rf"(?!.*(?:-D ?skipTests|-D ?maven.test.skip|-x test)){JVM}(?: \S+)*? "
        r"(?:(?:\S*:)?(?:test|verify|package|install|build|[a-z]\w*Test)|(?::\S*)?check)",
    ),
}
# How a program that is not known is told to check, and change nothing.
TOLD_TO_CHECK = _any(
    r"(?!sha\d*sum|md5sum|git )\S+(?: \S+)*? --check(?:-\w+)?",
    r"[\w-]+ (?:lint|vet|check)",
    r"gradlew?(?: \S+)*? (?:\S*:)?(?:\w+Check|check[A-Z]\w*)",
)
INSTALLS = _any(
    r"(?:pip3?|uv pip|pipx|uv tool|poetry|pdm|pipenv|npm|pnpm|yarn|bun|deno"
    r"|bundle|composer|go|cargo)"
    r" install|(?:uv|pipenv|pdm) sync|(?:p?npm|bun) ci|p?npm i|yarn(?: --\S+)*$"
    r"|bundle$|composer (?:bin \S+ |--working-dir=\S+ |run )?(?:update|install[\w:-]*)",
    r"simple-phpunit install",
    r"go mod download|cargo fetch|mix deps.(?:get|compile)|dotnet (?:tool )?restore",
    r"mix do(?:,? (?:\+ )?deps.(?:get|compile)(?: --[\w-]+| test| dev)*)+$",
    r"(?:cp|mkdir|touch)(?: [\w.-][\w./-]*)+$|artisan key:generate|prisma generate",
)
# Commands that say nothing about the code, and so are not worth listing as unused.
IDLE = _any(
    r"echo|printf|set|ls|cat|pwd|env|printenv|which|true|sleep|exit|\S*activate"
    r"|chmod|corepack|venv|uv venv|lscpu|nproc|uname|df|free",
    r"\S+ (?:--?version|version|-V|env|info|list|freeze)(?: -\S+)*$|-\S+$",
    r"(?:node|npm|pnpm|yarn|ruby|mvn) -v$",
)
# What a target, script or session does by its name, where its commands do not tell.
NAMES: dict[Kind, re.Pattern[str]] = {
    "format": re.compile(r"(?:fmt|format|style).?check|check.?(?:fmt|format|style)"),
    "lint": re.compile(r"lint|rubocop|\bvet\b|\bstyle\b|^check$"),
    "typecheck": re.compile(
        r"type.?check|check.?types|\btyp(?:es|ing)\b|mypy|pyright|steep|sorbet|stan\b|psalm"
    ),
    "build": re.compile(r"\b(?:build|compile|all)\b"),
    "test": re.compile(
        r"(?<![a-z])(?:run|unit)?(?:tests?|specs?)(?![a-z])|^(?:default$|py[\d.]*\b)"
    ),
}
COMPARES = _any(
    r"git(?: --no-pager)? diff(?:-index|-files)?(?: \S+)*? --(?:exit-code|quiet)",
    r"if ! git diff|(?:if )?(?:test|\[\[?) (?:! )?(?:-[nz] )?\"?(?:\$\(|`)git (?:status|diff)",
)
# `go fmt` prints the files that it rewrote, and a script that reads them fails if there are any.
READS_REWRITTEN = re.compile(r"[$<]\(go fmt ")
# Commands that run the project's code, with no task or script to follow.
OWN_CODE = re.compile(
    rf"{CARGO} run\b|go (?:generate|run \.)|python[\d.]* -I?c .import \w+(?:; print\([\w.]+\))?.$"
    rf"|{CARGO} xtask (?!.*(?:publish|deploy|release|upload|push|bump))"
)
# In a build folder, a program of such a name is the tests that were just built.
BUILT_TESTS = re.compile(r"\./(?:[\w-]+/)*(?:[\w-]*[_-]|unit|run)?tests?(?:[_-][\w-]+)?(?!\S)")
COMPILES = re.compile(r"(?:g?cc|[gc]\+\+|clang(?:\+\+)?) .*\.(?:c|cc|cpp)\b")
RUNS_INSTALLER = re.compile(r"(?:curl|wget) [^;&|]*install[^;&|]*\| *(?:ba)?sh\b[^;&|]*$")
# A step that is not known, and does one of these, may be setting up the machine.
FETCHES = _any(INSTALLS.pattern, r"curl|wget|rustup|gem|git (?:clone|config)|g?make .*install")
# Left out, these cost no check: they work on CI's machine, or report on what was checked.
NO_CHECK = re.compile(
    r"(?:sudo|apt\S*|apk|brew|echo|printf|sed|cp|mv|rm|ln|mkdir|curl|wget|rustup|cat|tar|unzip|gh"
    r"|cmake -E|gem|unset|eval|export|site|popd|pushd|tree|jar|zip|gzip|7z"
    r"|git (?!diff|status|grep)\S+"
    r"|uv python|cargo generate-lockfile|mvnw? (?:site|\S*report\S*)(?= -|$)|(?:\S+ clean$)"
    r"|\S+ (?:config|add|require|update|upgrade|get|tool|local\.\w+|uninstall|global))\b(?!-)"
)
REPORTS = re.compile(
    r"(?i)codecov|coveralls|(?<![a-z-])cov(?:erage)?\b|^[\w-]+/\S*(?:label|release|publish)\S*$"
    r"|^[\w-]+/\S*(?:sarif|wrapper-validation|dependency-review|changed-files|pages|dispatch"
    r"|comment|pull-request|scorecard|trivy|gosec|scan-action|devskim|zizmor|changelog"
    r"|-size|lite-action)\S*$|toJson\(needs\)|needs\.\S+\.result"
)
# What a step that cannot be followed is called, if it is a check all the same.
CHECK_WORD = re.compile(
    r"lint|check(?!out)|verify|validate|fmt|(?<!-)format|zizmor|smoke|inspect|(?<![a-z])test|--exit-code"
    r"|^(?:build|ci)\."
)
RELEASING_NAME = re.compile(r"(?<![a-z])(?:publish|deploy|release|upload|push)(?![a-z])")
SECRET_NAME = re.compile(r"TOKEN|SECRET|PASSWORD|CREDENTIAL|(?:API|PRIVATE|ACCESS)_?KEY")
