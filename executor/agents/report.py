"""The report that every kind of agent gives when it has worked on an issue."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from executor.agents.answers import Answer, Text
from executor.agents.chatter import are_both_about_conflicts, is_about_a_repair, without_chatter
from executor.configuration.settings import AnyCase
from storage.model import DEFAULT_PRIORITY, read_priority

Status = Literal["completed", "already_done", "partial", "decomposed", "blocked", "question"]
Relation = Literal["related", "blocker", "subtask"]
Priority = Annotated[int, BeforeValidator(read_priority), Field(description="0 (most urgent) to 4")]
SUMMARY_WANTED = "what you changed and why, for the commit message"
SUBJECT_WANTED = "the commit's subject: one imperative line about the whole change"
DUPLICATE_WANTED = "with `already_done`, the id of the issue that this one repeats; else empty"
NOTHING_TO_LAND = ("decomposed", "blocked", "question")
PLACEHOLDERS = ("", "…", "string", "subject", "none", "null", "n/a", SUBJECT_WANTED)


def _unless_placeholder(text: str) -> str:
    """A strict schema requires every field, so a model fills in those that it has no use for."""
    return "" if text.lower().strip("<>. \n") in PLACEHOLDERS else text.strip()


OptionalText = Annotated[str, AfterValidator(_unless_placeholder)]
# No agent is asked for these, so whatever else a command gives under their names is ignored.
Unasked = BeforeValidator(lambda value: value if isinstance(value, str) else "")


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
    model: SkipJsonSchema[Annotated[OptionalText, Unasked]] = ""  # a command may name its own
    # vc's own notes on a stored report: whose work it is, unless a person's, and `commit_body`.
    agent: SkipJsonSchema[Annotated[str, Unasked]] = ""
    body: SkipJsonSchema[Annotated[str, Unasked] | None] = None

    @model_validator(mode="after")
    def _decomposed_has_parts(self) -> Self:
        if self.status == "decomposed" and not self.names("subtask"):
            raise ValueError("`decomposed` needs discoveries whose relation is `subtask`")
        return self

    def names(self, relation: Relation) -> bool:
        return any(found.relation == relation for found in self.discovered)

    @property
    def commit_body(self) -> str:
        """What was said about the change itself: never a question, or a reviewer's words."""
        if self.body is not None:
            return self.body
        return "" if self.status in NOTHING_TO_LAND else self.summary

    def amended(self, later: "Report") -> "Report":
        """Merge in a repair round's report. Fixing a gate does not complete a partial job."""
        known = {found.title for found in self.discovered}
        new = [found for found in later.discovered if found.title not in known]
        subject, body = self._message_after(later)
        update = {"discovered": self.discovered + new, "subject": subject, "body": body}
        update |= {"agent": self.agent, "model": later.model or self.model}
        if later.status not in NOTHING_TO_LAND:
            update["status"] = "partial" if self.status == "partial" else later.status
            if not (later.subject and body != self.commit_body):
                update["summary"] = _joined(self.summary, later.summary)
        return later.model_copy(update=update)

    def continuing(self, earlier: "Report") -> "Report":
        """Start from the message of a run whose work is carried on, in case no better comes."""
        message = {"subject": earlier.subject, "body": earlier.commit_body}
        return self.model_copy(update=message if earlier.subject else {})

    def found_incomplete(self, why: str, remaining: list[Discovery]) -> "Report":
        """Add a reviewer's finding, and leave the commit's message as it is."""
        finding = Report(status="partial", summary=why, discovered=remaining)
        return self.amended(finding).model_copy(update={"body": self.commit_body})

    def _message_after(self, later: "Report") -> tuple[str, str]:
        """Return the commit's subject and body. Only a whole new message replaces an old one."""
        subject, body = self.subject, self.commit_body
        if later.status in NOTHING_TO_LAND:
            return subject or later.subject, body
        is_the_task = is_about_a_repair(subject) or are_both_about_conflicts(
            f"{subject} {body}", later.subject
        )
        is_repair = bool(subject or body) and not is_the_task
        if not later.subject or (is_repair and is_about_a_repair(later.subject)):
            return subject, body if subject or later.subject else _joined(body, later.summary)
        new_body = without_chatter(later.summary, after_repair=is_repair)
        return later.subject, new_body or (body if later.subject == subject else "")


def _joined(earlier: str, later: str) -> str:
    return earlier if later in earlier else f"{earlier}\n\n{later}".strip()
