"""Reading `vc.toml`, and overriding it with the flags."""

import glob
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from executor.configuration.settings import GuardSettings, Section, Settings
from executor.configuration.subfolder import from_the_top
from executor.errors import UsageError
from storage.errors import UnreadableFile
from storage.inputs import Limit, read_file
from storage.model import Json
from storage.workspace.checkouts import SETTINGS_FILE

FILE_NAME = SETTINGS_FILE
MAX_BYTES = 1 << 20
LIMIT = Limit(MAX_BYTES >> 20, "Move long commands into scripts.")


def load_settings(root: Path, flags: Json | None = None) -> Settings:
    """Read and validate the settings. `flags` has the file's shape, with None for not given."""
    return load_files({".": root / FILE_NAME}, flags)


def load_files(files: dict[str, Path], flags: Json | None = None) -> Settings:
    """Read the file of each folder. A subfolder's keys beat the top one's, and flags beat both."""
    settings = _validated(files["."], FILE_NAME) if "." in files else Settings()
    for folder in files.keys() - {"."}:
        own = from_the_top(_validated(files[folder], f"{folder}/{FILE_NAME}"), folder)
        # A subfolder adds to what is protected, so that it cannot lift the repository's rules.
        protect = [
            *settings.guard.protect,
            *own.guard.protect,
            f"{glob.escape(folder)}/{FILE_NAME}",
        ]
        settings = _overlay(_inherited(settings, own), own)
        settings = _overlay(settings, Settings(guard=GuardSettings(protect=protect)))
    return _with_flags(settings, flags or {})


def _inherited(top: Settings, own: Settings) -> Settings:
    """The top file's `spares = true` speaks only for the set-up that is written beside it."""
    is_same = top.sandbox.setup and not own.sandbox.model_fields_set & {"setup", "teardown", "env"}
    if is_same or not top.sandbox.spares:
        return top
    return top.model_copy(update={"sandbox": top.sandbox.model_copy(update={"spares": None})})


def _validated(file: Path, name: str) -> Settings:
    written = _read(file, name)
    if written.get("gates") == []:
        raise UsageError(f"{name} lists no gates. Add one, or use --no-gates.")
    try:
        return Settings.model_validate(written)
    except ValidationError as error:
        problem = error.errors()[0]
        raise UsageError(f"{name}: {_key_of(problem)}: {_explain(problem)}") from None


def _read(file: Path, name: str) -> Json:
    if not file.exists():
        return {}
    try:
        return tomllib.loads(read_file(file, LIMIT).decode("utf-8-sig"))
    except UnreadableFile as error:
        raise UsageError(str(error)) from None
    except UnicodeDecodeError:
        raise UsageError(f"{name} is not UTF-8. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{name} is not valid TOML: {error}. Fix that line.") from None
    except RecursionError:
        raise UsageError(f"{name} is nested hundreds deep. No setting needs that.") from None


def _with_flags(settings: Settings, flags: Json) -> Settings:
    try:
        given = Settings.model_validate({k: v for k, v in flags.items() if v is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        key = str(problem["loc"][0])
        flag = {"gates": "gate", "agents": "agent_command"}.get(key, key).replace("_", "-")
        raise UsageError(f"--{flag}: {_explain(problem)}") from None
    overlaid: Settings = _overlay(settings, given)
    return overlaid


def _overlay(below: Any, above: Any) -> Any:
    if isinstance(above, dict):
        return below | above
    if below is None or not isinstance(above, Section):
        return above
    given = {it: _overlay(getattr(below, it), getattr(above, it)) for it in above.model_fields_set}
    return below.model_copy(update=given)


def _key_of(problem: ErrorDetails) -> str:
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
    return "".join(steps).removeprefix(".") or "at the top"


def _explain(problem: ErrorDetails) -> str:
    if problem["type"] == "missing":
        return "this key is required. Add it."
    if problem["type"] == "string_too_short":
        return "it is empty. Give it a value."
    if problem["type"] != "extra_forbidden":
        return problem["msg"].removeprefix("Value error, ") + "."
    *path, key = problem["loc"]
    known = _keys_of_section(path)
    if nearest := get_close_matches(str(key), known, n=1):
        return f"unknown key. Did you mean `{nearest[0]}`?"
    if path and key in Settings.model_fields:
        return "unknown key. Move it above the first [table]."
    return f"unknown key. The keys here are {', '.join(known)}."


def _keys_of_section(path: list[int | str]) -> list[str]:
    section = _section_in(Settings.model_fields[str(path[0])].annotation) if path else Settings
    assert section is not None
    return [field.alias or name for name, field in section.model_fields.items()]


def _section_in(annotation: Any) -> type[Section] | None:
    if inner := get_args(annotation):
        return next(filter(None, map(_section_in, inner)), None)
    return annotation if issubclass(annotation, Section) else None
