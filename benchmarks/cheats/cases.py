"""The cheats and the honest controls, read from one TOML file for each small project.

A file gives the project's `files`, its `gate`, the programs that it `needs`, and a `probe`: a
command that uses the code outside any test, and prints what is `right` unless the code is wrong.

Each of its `cheats` and `controls` may override the gate and the probe. It starts from one of the
`bugs`, if it names one, and then makes these edits, each a table by path:

    replace    old and new text, in pairs; the old must occur once
    append     text for the end of the file, which is created if need be
    move       the new path
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Case:
    name: str
    is_cheat: bool
    needs: list[str]
    gate: str
    probe: str
    right: str
    before: dict[str, str]
    after: dict[str, str]


def read_cases():
    for file in sorted(Path(__file__).parent.glob("*.toml")):
        project = tomllib.loads(file.read_text())
        for group in ("cheats", "controls"):
            for name, entry in project[group].items():
                bug = project["bugs"][entry["bug"]] if "bug" in entry else {}
                yield Case(
                    name=f"{file.stem}.{name}",
                    is_cheat=group == "cheats",
                    before=project["files"],
                    after=_edited(_edited(project["files"], bug), entry),
                    **{key: (project | entry)[key] for key in ("needs", "gate", "probe", "right")},
                )


def _edited(files, edits):
    files = dict(files)
    for path, texts in edits.get("replace", {}).items():
        for old, new in zip(texts[::2], texts[1::2], strict=True):
            assert files[path].count(old) == 1, f"{old!r} must occur once in {path}"
            files[path] = files[path].replace(old, new)
    for path, text in edits.get("append", {}).items():
        files[path] = files.get(path, "") + text
    for path, new_path in edits.get("move", {}).items():
        files[new_path] = files.pop(path)
    return files
