"""The report that every kind of agent gives when it has worked on an issue."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from executor.agents.answers import Answer, Text
from executor.configuration.settings import AnyCase
from storage.model import DEFAULT_PRIORITY, read_priority

Status = Literal["completed", "already_done", "partial", "decomposed", "blocked", "question"]
Relation = Literal["related", "blocker", "subtask"]
Priority = Annotated[int, BeforeValidator(read_priority), Field(description="0 (most urgent) to 4")]
SUMMARY_WANTED = "what you changed and why, for the commit message"
SUBJECT_WANTED = "the commit's subject: one imperative line about the whole change"
DUPLICATE_WANTED = "with `already_done`, the id of the issue that this one repeats; else empty"
PLACEHOLDERS = ("", "…", "string", "subject", "none", "null", "n/a", SUBJECT_WANTED)


def _unless_placeholder(text: str) -> str:
    """A strict schema requires every field, so a model fills in those that it has no use for."""
    return "" if text.lower().strip("<>. \n") in PLACEHOLDERS else text.strip()


OptionalText = Annotated[str, AfterValidator(_unless_placeholder)]


class Discovery(Answer):
    """Work that was found, and not done."""

    title: Text
    description: str = ""
    type: str = Field(default="task", description="bug, feature, task or chore")
    priority: Priority = DEFAULT_PRIORITY
    relation: Annotated[Relation, AnyCase] = "related"

    def as_subtask(self) -> Self:
        return self.model_copy(update={"relation": "subtask"})


class Report(Answer):
    """The result of the work on one issue."""

    status: Annotated[Status, AnyCase]
    subject: OptionalText = Field(default="", description=SUBJECT_WANTED)
    summary: Text = Field(description=SUMMARY_WANTED)
    duplicate_of: OptionalText = Field(default="", description=DUPLICATE_WANTED)
    discovered: list[Discovery] = Field(default=[])
    cost_usd: SkipJsonSchema[Annotated[float, Field(ge=0)] | None] = None

    @model_validator(mode="after")
    def _decomposed_has_parts(self) -> Self:
        if self.status == "decomposed" and not self.names("subtask"):
            raise ValueError("`decomposed` needs discoveries whose relation is `subtask`")
        return self

    def names(self, relation: Relation) -> bool:
        return any(found.relation == relation for found in self.discovered)

    def amended(self, later: "Report") -> "Report":
        """Merge in a repair round's report. Fixing a gate does not complete a partial job."""
        known = {found.title for found in self.discovered}
        new = [found for found in later.discovered if found.title not in known]
        update: dict[str, object] = {"discovered": self.discovered + new}
        update["subject"] = later.subject or self.subject
        if later.status in ("completed", "already_done", "partial"):
            update["status"] = "partial" if self.status == "partial" else later.status
            addition = "" if later.summary in self.summary else later.summary
            update["summary"] = f"{self.summary}\n\n{addition}".strip()
        return later.model_copy(update=update)
