"""Put beside a sandbox's worktree what the project needs from around the checkout.

That is the sibling projects that its manifests depend on, and the files that pin tool versions.
Both are read from the checkout, so that no agent's change can ask for more.
"""

import os
import re
from collections.abc import Iterator
from fnmatch import translate
from pathlib import Path
from typing import NamedTuple

from executor.project.repository import Repository
from executor.sandbox.record import Record
from executor.sandbox.removal import remove

# The files that can name a dependency by its path. A test keeps detection's manifests among them.
MANIFESTS = (
    *("package.json", "pnpm-workspace.yaml", "tsconfig*.json", "deno.json*", "composer.json"),
    *("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "*requirements*.txt"),
    *("Gemfile", "gems.rb", "*.gemspec", "Cargo.toml", "go.mod", "go.work", "mix.exs"),
    *("pom.xml", "settings.gradle*", "build.gradle*", "CMakeLists.txt", "pubspec.yaml"),
    *("*.csproj", "*.fsproj", "*.vbproj", "*.sln", "*.slnx", "Package.swift"),
)
MANIFEST_NAME = re.compile("|".join(map(translate, MANIFESTS)))  # faster than git's pathspecs
# A path that is a value of its own. One among a script's arguments may be where output goes.
REFERENCE = re.compile(
    r"""(?:^\s*|["'(:@]\s*|=>\s*|>|\}/|(?:-e|--editable|-r|use|-)\s+)((?:\.\.[/\\]+)+[\w.@+-]+)""",
    re.MULTILINE,
)
OUTPUT_SETTING = re.compile(r"out(put)?[_-]?(dir|path|file)\w*\W+[\w.]+", re.IGNORECASE)
# Through a link, such a command would change the user's own folder. A copy writes its last word.
WRITES_THERE = (
    r"(?m)\b(rm|mv|mkdir|clone|worktree|tar|unzip)\b[^;&|\n]*{path}"
    r"|\b(ln|cp|rsync)\b[^;&|\n]*{path}[^\s;&|]*[ \t]*($|[;&|)#>-]|\d>)"
)
VERSION_FILES = (
    *(".tool-versions", ".nvmrc", ".node-version", ".python-version", ".ruby-version"),
    *(".java-version", ".go-version", "rust-toolchain", "rust-toolchain.toml"),
)
LARGEST_SCRIPT = 100_000
OUR_NAMES = ("bin", "git", "tmp")


class Surroundings(NamedTuple):
    links: dict[Path, Path]  # each sibling, and where its link leads
    pins: dict[str, bytes]  # each version file's name and content

    def put_beside(self, record: Record) -> None:
        """Make the links and copies afresh, since a command may have changed them."""
        folder = Path(record.folder)
        for name in (*VERSION_FILES, *(sibling.name for sibling in self.links)):
            remove(folder / name)
        for sibling, target in self.links.items():
            (folder / sibling.name).symlink_to(target)
        for name, content in self.pins.items():
            (folder / name).write_bytes(content)
        record.siblings = list(map(str, self.links))


def find_surroundings(project: Repository, record: Record, setup: str | None) -> Surroundings:
    """Read them from the checkout. Leave out the siblings that the set-up makes for itself."""
    root, links = project.installed_root, {}
    scripts = _with_scripts(project, f"{setup or ''}\n{project.settings.sandbox.teardown or ''}")
    for sibling in sorted(_siblings(project, setup or "")):
        path = rf"\.\./{re.escape(sibling.name)}(?![\w.-])"
        is_made = re.search(WRITES_THERE.format(path=path), scripts)
        if not (is_made or sibling.name in OUR_NAMES):
            links[sibling] = record.worktree if sibling == root else sibling
    return Surroundings(links, dict(_pins(project, Path(record.folder))))


def _pins(project: Repository, folder: Path) -> Iterator[tuple[str, bytes]]:
    root = project.installed_root
    unshared = [it for it in (root, *root.parents) if it not in folder.parents]
    for name in VERSION_FILES:
        files = [it / name for it in unshared if (it / name).is_file()]
        if files and files[0].parent == root and project.git("ls-files", "--", name):
            del files[0]  # the commit has its own
        if files:
            yield name, files[0].read_bytes()


def _with_scripts(project: Repository, commands: str) -> str:
    """Return the commands, and the text of the project's files that they name."""
    home = project.installed_root / project.folder
    named = (home / word for word in re.findall(r"[\w./-]+", commands) if not os.path.isabs(word))
    scripts = (it for it in named if os.path.isfile(it) and it.stat().st_size <= LARGEST_SCRIPT)
    return "\n".join([commands, *(_read(script)[1] for script in scripts)])


def _siblings(project: Repository, setup: str) -> set[Path]:
    """Return the projects beside the checkout that it depends on, directly or through others."""
    root = project.installed_root
    tracked = filter(_is_manifest, project.git.entries("ls-files"))
    unread = [(root / project.folder, setup), *(_read(root / path) for path in tracked)]
    found: set[Path] = set()
    while unread:
        for sibling in set(_named_by(*unread.pop(), root.parent)) - found:
            manifests = [file for file in sibling.glob("*") if _is_manifest(file.name)]
            if manifests or os.path.exists(sibling / ".git"):
                found.add(sibling)
                unread += map(_read, manifests)
    return found


def _read(manifest: Path) -> tuple[Path, str]:
    text = manifest.read_text("utf-8-sig", "replace") if os.path.isfile(manifest) else ""
    return manifest.parent, text


def _named_by(folder: Path, text: str, parent: Path) -> Iterator[Path]:
    """Yield the entries of `parent` that the text's paths reach, starting from `folder`."""
    depth = len(folder.relative_to(parent).parts)
    for reference in REFERENCE.findall(OUTPUT_SETTING.sub("", text)):
        *ups, name = re.split(r"[/\\]+", reference)
        if len(ups) == depth and name not in (os.curdir, os.pardir):
            yield parent / name


def _is_manifest(path: str) -> bool:
    return bool(MANIFEST_NAME.match(path.rpartition("/")[2]))
