"""The statuses and types of a tracker: ours, those that it declares, and those already in use."""

from storage import model, settings
from storage.database import Connection
from storage.errors import InvalidInput
from storage.light_typing import NamedTuple
from storage.tracker import lookup, parse


class Vocabulary(NamedTuple):
    noun: str
    column: str
    setting: str
    built_in: tuple[str, ...]
    suggested: tuple[str, ...]

    def declared(self, db: Connection) -> dict[str, str]:
        """Return the words in `config.yaml`. Beads lets each have a category: `qa:wip`."""
        value = settings.read_all(db.settings_file).get(self.setting) if db.settings_file else ""
        entries = (entry.partition(":") for entry in parse.words([value or ""]))
        return {model.keyword(word): category.strip() for word, _, category in entries}

    def custom(self, db: Connection) -> list[str]:
        used = db.column(f"SELECT DISTINCT i.{self.column} FROM issues i WHERE {lookup.EXISTS}")
        return sorted({*self.declared(db), *used} - {*self.built_in, model.TOMBSTONE})

    def check(self, db: Connection, spelled: str) -> str:
        """Return the word as it is stored, or refuse it, since it is probably a typo."""
        word = model.keyword(spelled)
        if word not in self.built_in and word not in (custom := self.custom(db)):
            raise InvalidInput(
                f"invalid {self.noun} {spelled!r}. Use one of: "
                f"{', '.join([*self.suggested, *custom])}. "
                f"`bd config set {self.setting} A,B` declares others."
            )
        return word


STATUS = Vocabulary("status", "status", "status.custom", model.STATUSES, model.STATUSES)
TYPE = Vocabulary("issue type", "issue_type", "types.custom", model.TYPES, model.WORK_TYPES)
