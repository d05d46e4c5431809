"""Typed answers from agents: the schema that we send, and the check on what comes back."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

MAX_ANSWER_BYTES = 1 << 20
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def placeholder(name: str) -> str:
    """Return what stands for a field's text in an example. No answer may keep it."""
    return f"<{name}>"


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value is not None}

    @model_validator(mode="after")
    def _reject_placeholders(self) -> Self:
        """Reject an answer that only repeats the schema's words or a placeholder."""
        for name, field in type(self).model_fields.items():
            value, echoes = getattr(self, name), ("", "…", "string", name, field.description)
            said = str(value).lower().rstrip(".")
            is_unfilled = placeholder(name) in (value if isinstance(value, list) else [said])
            if is_unfilled or (field.is_required() and said in echoes):
                raise ValueError(f"`{name}` only echoes the instructions")
        return self


A = TypeVar("A", bound=Answer)


class InvalidAnswer(Exception):
    """An answer cannot be used. The message is sent back to the agent."""


def read_answer(shape: type[A], text: str | None) -> A:
    """Parse the text as `shape`, or raise `InvalidAnswer`."""
    if not text or not text.strip():
        raise InvalidAnswer("there was none")
    if len(text) > MAX_ANSWER_BYTES:
        raise InvalidAnswer("it is over 1 MB")
    try:
        return shape.model_validate_json(text)
    except ValidationError as error:
        said = (f"{'.'.join(map(str, it['loc']))}: {it['msg']}" for it in error.errors()[:5])
        problems = (it.removeprefix(": ").replace("Value error, ", "") for it in said)
        raise InvalidAnswer("; ".join(problems)) from None
