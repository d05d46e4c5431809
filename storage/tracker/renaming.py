"""Give an issue another id. The old one gets a tombstone, so that no merge brings it back."""

import re

from storage.codec import decode, encode
from storage.database import Connection
from storage.model import TEXT_FIELDS, TOMBSTONE, Issue, Json
from storage.tracker import changes, filing, lookup, rows
from storage.tracker.rows import Stored


def rename(db: Connection, issue: Issue, new_id: str, *, actor: str) -> None:
    filing.check_id(db, new_id, any_prefix=False)
    changes.require_free(db, new_id)
    own = {
        name: [it | {"issue_id": new_id} for it in issue.fields.get(name, ())]
        for name in ("dependencies", "comments")
    }
    line = encode(issue.changed(id=new_id, **own))
    rows.insert(db, [Stored(decode(line), line, unexported=True)])
    why = f"Renamed to {new_id}"
    changes.move(db, issue, TOMBSTONE, why=why, actor=actor, dependencies=None, external_ref=None)
    for other in lookup.select(db, "instr(i.line, :old) > 0", old=issue.id):
        changes.edit(db, other, **_references(other, issue.id, new_id))


def _references(issue: Issue, old_id: str, new_id: str) -> Json:
    """Return the fields that name the old id, with the new one. `ID.1` is another issue."""
    mention = re.compile(rf"(?<![\w-]){re.escape(old_id)}(?![\w-]|\.\d)")
    texts = {it: mention.sub(new_id, issue.text(it)) for it in TEXT_FIELDS}
    fields: Json = {name: text for name, text in texts.items() if text != issue.text(name)}
    if any(edge["depends_on_id"] == old_id for edge in issue.dependencies):
        fields["dependencies"] = [
            edge | {"depends_on_id": new_id} if edge["depends_on_id"] == old_id else edge
            for edge in issue.dependencies
        ]
    return fields
