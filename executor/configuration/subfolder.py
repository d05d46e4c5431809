"""Restate a subfolder's `vc.toml` so that its paths count from the top of the repository."""

import glob
import posixpath
import shlex
from collections.abc import Callable
from typing import Any, TypeVar

from executor.configuration.settings import GateSettings, Section, Settings

SectionT = TypeVar("SectionT", bound=Section)


def from_the_top(settings: Settings, folder: str) -> Settings:
    def globs(patterns: list[str]) -> list[str]:
        return [posixpath.normpath(posixpath.join(glob.escape(folder), it)) for it in patterns]

    def script(text: str) -> str:
        return text and f"cd {shlex.quote(f'./{folder}')} || exit; {text}"

    gates = [
        gate.model_copy(
            update={"cwd": posixpath.normpath(f"{folder}/{gate.cwd}"), "paths": globs(gate.paths)}
        )
        for gate in settings.gates or ()
    ]
    return _converted(
        settings,
        gates=lambda _: gates,
        notify=script,
        guard=lambda it: _converted(it, protect=globs, allow=globs),
        sandbox=lambda it: _converted(
            it,
            setup=script,
            teardown=script,
            copied=globs,
            root=lambda to: folder / to.expanduser(),
        ),
    )


def seen_from(folder: str, gate: GateSettings) -> GateSettings:
    """Return a gate as the vc.toml of that folder would have it."""
    paths = [posixpath.relpath(it.lstrip("/") or ".", glob.escape(folder)) for it in gate.paths]
    return gate.model_copy(update={"cwd": posixpath.relpath(gate.cwd, folder), "paths": paths})


def _converted(section: SectionT, **conversions: Callable[[Any], Any]) -> SectionT:
    """Convert those of these keys that the file gives. The others stay unset, to be inherited."""
    given = section.model_fields_set & conversions.keys()
    return section.model_copy(
        update={key: conversions[key](getattr(section, key)) for key in given}
    )
