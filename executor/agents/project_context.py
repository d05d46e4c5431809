"""What a project tells its contributors: its instruction files, its habits and its memories."""

import re
from dataclasses import dataclass
from functools import cached_property

from executor.agents.markup import bullets, captioned, paragraphs, section, shortened
from executor.merging.changelog import is_changelog
from executor.project.store import Store
from storage import memories
from storage.errors import UnreadableFile
from storage.terminal import one_line

MAX_INSTRUCTIONS = 12_000  # characters, of all the files together
MAX_MEMORIES = 4_000
FOLDERS = (".", ".claude/", ".github/", "doc/", "docs/")
AGENT_FILES = r"(agents|claude)\.md"
GUIDES = r"contributing(\.(md|markdown|rst|txt|adoc))?"
CHANGELOG_FOLDERS = r"changelog\.d|\.changeset|newsfragments"
FORMATTER_SETTINGS = (
    r"\.pre-commit-config\.yaml|\.prettierrc[.\w]*|prettier\.config\.\w+|biome\.jsonc?"
    r"|\.?(ruff|rustfmt)\.toml|\.clang-format"
)


@dataclass
class ProjectContext:
    """Reads from a commit, never from a sandbox, so that a change cannot instruct its reviewer."""

    project: Store
    commit: str

    def briefing(self) -> str:
        files = section("The project's own instructions", self._instructions())
        return paragraphs(files, section("What the project has learned", [self._memories()]))

    @property
    def changelog(self) -> str:
        """The one place for a new entry, or "". Any other is usually generated from it."""
        files = filter(is_changelog, self._paths)
        return next(iter([*self._named(CHANGELOG_FOLDERS), *files]), "")

    @property
    def formatter_settings(self) -> list[str]:
        return self._named(FORMATTER_SETTINGS)

    def _instructions(self) -> list[str]:
        """Quote each file once. What the short ones leave of the allowance goes to the long."""
        paths: dict[str, str] = {}
        for path in self._instruction_files():
            paths.setdefault(self._text(path), path)  # one is often a link to another
        sizes: dict[str, int] = {}
        left = MAX_INSTRUCTIONS
        for text in sorted(paths, key=len):
            sizes[text] = min(len(text), left // (len(paths) - len(sizes)))
            left -= sizes[text]
        return [
            captioned(f"{path}:", shortened(text, sizes[text], f"[Read the rest in {path}.]"))
            for text, path in paths.items()
        ]

    def _instruction_files(self) -> list[str]:
        """Return the files for agents, and the longest guide, to which any other usually points.

        In a folder of documentation, `agents.md` is a page about agents and not one for them.
        """
        for_agents = [path for path in self._named(AGENT_FILES) if not path.startswith("doc")]
        guides = sorted(self._named(GUIDES), key=lambda path: -len(self._text(path)))
        return for_agents + guides[:1]

    def _memories(self) -> str:
        try:
            known = memories.recall(self.project.session)
        except UnreadableFile as error:  # as during a pull that conflicts, which a run outlasts
            self.project.warn(f"A prompt goes without the memories. {error}")
            return ""
        facts = bullets(map(one_line, known.values()))
        return shortened(facts, MAX_MEMORIES, "[`bd memories` lists the rest.]")

    def _named(self, pattern: str) -> list[str]:
        """Return the paths whose file name matches in any letter case."""
        return [it for it in self._paths if re.fullmatch(pattern, it.rpartition("/")[2], re.I)]

    @cached_property
    def _paths(self) -> list[str]:
        """What the folders hold: the tracker's own first, then the root."""
        own = f"{self.project.folder}/"
        listing = ("ls-tree", "--name-only", self.commit, "--")
        paths = self.project.git.entries(*listing, f"./{own}", *FOLDERS)
        return sorted(paths, key=lambda it: (not it.startswith(own), "/" in it, it.lower()))

    def _text(self, path: str) -> str:
        """Return "" for a folder, or for a link that leads to no file of the commit."""
        command = ("cat-file", "--batch=%(objecttype)", "--follow-symlinks")
        kind, _, text = self.project.git(*command, stdin=f"{self.commit}:{path}\n").partition("\n")
        return text if kind == "blob" else ""
