"""Every toolchain that vc knows, and which of them a folder uses."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from executor.gates.detect import go, node, python, rust, table
from executor.gates.detect.rules import matching
from executor.gates.detect.toolchain import Toolchain


@dataclass(frozen=True)
class Found:
    """One toolchain in one folder. Its commands run in that folder."""

    name: str
    manifests: list[str]  # from the folder
    program: str  # what has to be installed
    gates: dict[str, str]  # by kind: format, lint, typecheck, check, build, test. It may be empty.
    setup: str | None
    locked_setup: str | None
    junit: str | None  # a glob of the reports that the test gate writes unasked
    nests: bool  # whether such manifests in subfolders are, as a rule, modules of this build


@dataclass(frozen=True)
class Known:
    name: str
    manifests: str  # globs, with spaces between
    programs: str  # the first that its commands name is the one needed, or else the last
    detect: Callable[[Path], Toolchain]
    dependencies: str = ""  # the files besides its manifests that say what is installed
    junit: str | None = None
    nests: bool = False
    replaces: str | None = None  # the toolchain that would otherwise claim the same code
    unless: Callable[[Path], bool] | None = None  # whether the manifest is another toolchain's

    def look_in(self, folder: Path) -> Found | None:
        manifests = [str(path.relative_to(folder)) for path in matching(folder, self.manifests)]
        if not manifests or (self.unless and self.unless(folder)):
            return None
        it = self.detect(folder)
        if self.replaces and not (it.gates or it.setup):
            return None
        words = re.findall(r"[\w-]+", " ".join([it.setup or "", *it.gates.values()]))
        programs = self.programs.split()
        program = next((name for name in programs if name in words), programs[-1])
        commands = (it.gates, it.setup, it.locked_setup)
        return Found(self.name, manifests, program, *commands, self.junit, self.nests)


KNOWN = (
    Known(
        "python",
        " ".join([*python.MANIFESTS, "manage.py"]),
        "uv poetry python3",
        python.detect,
    ),
    Known("pipenv", "Pipfile", "pipenv", python.detect_pipenv, "Pipfile.lock", replaces="python"),
    Known("node", "package.json", "pnpm yarn npm", node.detect, unless=node.belongs_to_deno),
    Known("bun", "package.json", "bun", node.detect_bun, "bun.lock bun.lockb", replaces="node"),
    Known("deno", table.DENO_MANIFESTS, "deno", node.detect_deno, "deno.lock", nests=True),
    Known("go", "go.mod go.work", "go", go.detect),
    Known("rust", "Cargo.toml", "cargo", rust.detect),
    Known(
        "maven",
        "pom.xml",
        "mvn java",
        table.MAVEN,
        "maven-wrapper.properties",
        junit="**/target/*-reports/TEST-*.xml",
        nests=True,
    ),
    Known(
        "gradle",
        "build.gradle build.gradle.kts settings.gradle settings.gradle.kts",
        "gradle java",
        table.GRADLE,
        "gradle.lockfile *.versions.toml gradle-wrapper.properties",
        junit="**/build/test-results/*/TEST-*.xml",
        nests=True,
    ),
    Known("ruby", "Gemfile gems.rb", "bundle", table.RUBY, "Gemfile.lock gems.locked *.gemspec"),
    Known("php", "composer.json", "composer", table.PHP, "composer.lock"),
    Known(
        "dotnet",
        table.DOTNET_MANIFESTS,
        "dotnet",
        table.DOTNET,
        "packages.lock.json Directory.Packages.props global.json",
        nests=True,
    ),
    Known("elixir", "mix.exs", "mix", table.ELIXIR, "mix.lock", nests=True),
    Known("cmake", "CMakeLists.txt", "cmake", table.CMAKE, "vcpkg.json conanfile.*", nests=True),
)
MANIFESTS = tuple(dict.fromkeys(glob for it in KNOWN for glob in it.manifests.split()))


def toolchains_in(folder: Path) -> list[Found]:
    """Return each toolchain that has a manifest in this very folder, running nothing."""
    found = [(known, it) for known in KNOWN if (it := known.look_in(folder))]
    replaced = {known.replaces for known, _ in found}
    return [it for _, it in found if it.name not in replaced]
