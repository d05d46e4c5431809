"""The prompt and answer for turning a goal into an epic with dependent tasks."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from executor.agents.answers import Answer, Text
from executor.agents.markup import paragraphs, quoted, section
from executor.agents.report import Priority
from executor.configuration.settings import AnyCase
from storage.model import DEFAULT_PRIORITY

Title = Annotated[Text, StringConstraints(max_length=120)]

OPENING = """\
You are planning work on the repository in your current directory. Read what you need, and change
nothing. Agents will carry out the plan unattended, one task at a time, each knowing only its own
task. So make each task small, testable and complete in itself, and make no more than needed."""

QUESTION = """\
Give a `title` and a `description` for the whole, and `tasks`, in order. Each task lands as one \
commit that must pass the project's tests, so it includes its own tests and documentation. It has
- a `title`, and a `description` that names the files;
- `acceptance_criteria`: what can be checked when it is done;
- a `type`, and a `priority` from 0 (urgent) to 4;
- `after`: the numbers of the earlier tasks that it needs, counting from 1."""


class Task(Answer):
    """One issue of a plan."""

    title: Title
    description: str = ""
    acceptance_criteria: Text
    type: Annotated[Literal["feature", "task", "bug", "chore"], AnyCase] = "task"
    priority: Priority = DEFAULT_PRIORITY
    after: list[int] = Field(default=[])


class Plan(Answer):
    """The plan for a goal."""

    title: Title
    description: str = ""
    tasks: list[Task] = Field(min_length=1, max_length=50)

    @model_validator(mode="after")
    def _looks_only_back(self) -> Self:
        for number, task in enumerate(self.tasks, 1):
            if not all(0 < earlier < number for earlier in task.after):
                raise ValueError(f"task {number} may come `after` earlier tasks only")
        return self


def planning_prompt(goal: str, *, briefing: str = "") -> str:
    """`briefing` is what the project tells its contributors."""
    question = section("What to decide", [QUESTION])
    return paragraphs(OPENING, briefing, section("The goal", [quoted(goal)]), question)
