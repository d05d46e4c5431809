"""Turn the flags that `bd create` and `bd update` share into an issue's fields."""

import json

from storage.cli import replies
from storage.cli.invocation import read_input
from storage.errors import InvalidInput
from storage.model import TEXT_FIELDS, Issue, Json
from storage.tracker import parse

AS_TYPED = (*TEXT_FIELDS, "assignee", "external_ref", "estimated_minutes", "spec_id")
READERS = {
    "priority": parse.priority,
    "issue_type": parse.issue_type,
    "due_at": parse.moment,
    "defer_until": parse.moment,
}


def of_flags(given: Json) -> Json:
    """Return the fields that the flags set. Their parameters are named after the fields."""
    given = {name: value for name, value in given.items() if value is not None}
    fields = {name: given[name] for name in AS_TYPED if name in given}
    fields |= {name: read(given[name]) for name, read in READERS.items() if name in given}
    sources = [
        ("description", given.get("body_file")),
        ("description", "-" if given.get("stdin") else None),
        ("design", given.get("design_file")),
    ]
    if [path for _, path in sources].count("-") > 1:
        raise InvalidInput("Only one text can come from standard input. Put the other in a file.")
    for name, path in sources:
        if path is not None:
            if name in fields:
                raise InvalidInput(f"Give the {name} once: either --{name}, or a file.")
            fields[name] = text_in(path)
    return fields


def text_in(path: str) -> str:
    """Read a text file as editors save it, or standard input for `-`."""
    content = read_input(path)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:  # no reason to refuse a whole log
        name = "The input" if path == "-" else path
        replies.warn([f"{name} is not all UTF-8, so characters are lost. Save it as UTF-8."])
        text = content.decode("utf-8-sig", "replace")
    return text.replace("\r\n", "\n")


def object_in(text: str, what: str) -> Json:
    try:
        value = _strict_json(text)
    except ValueError as error:
        raise InvalidInput(f"{what} is not JSON ({error}). Correct it, and try again.") from None
    if not isinstance(value, dict):
        raise InvalidInput(f'{what} must be a JSON object, such as {{"key": "value"}}.')
    return value


class MetadataEdit:
    """What `--metadata`, `--set-metadata` and `--unset-metadata` ask for. Other keys are kept."""

    def __init__(self, given: Json) -> None:
        whole = given.get("metadata") or "{}"
        self.new = object_in(text_in(whole[1:]) if whole[0] == "@" else whole, "--metadata")
        self.new |= map(_pair, given.get("set_metadata") or ())
        self.unwanted = given.get("unset_metadata") or ()

    def fields_for(self, issue: Issue) -> Json:
        if not (self.new or self.unwanted):
            return {}
        if not isinstance(old := issue.fields.get("metadata") or {}, dict):
            raise InvalidInput(f"The metadata of {issue.id} has no keys. Correct it in the file.")
        kept = {key: value for key, value in (old | self.new).items() if key not in self.unwanted}
        return {"metadata": kept or None}


def _strict_json(text: str) -> object:
    """Parse JSON, and refuse NaN and infinity, which Python alone takes for numbers."""
    value = json.loads(text)
    json.dumps(value, allow_nan=False)
    return value


def _pair(spelled: str) -> tuple[str, object]:
    """Read KEY=VALUE. A number, true, false or null keeps its type, and all else is text."""
    key, equals, text = spelled.partition("=")
    if not (key and equals):
        raise InvalidInput(f"invalid metadata {spelled!r}. Write it as KEY=VALUE.")
    try:
        value = _strict_json(text)
    except ValueError:
        return key, text
    return key, text if isinstance(value, str | list | dict) else value
