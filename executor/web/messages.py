"""The messages that a client may send on the WebSocket."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from executor.errors import UsageError
from executor.web.auth import MAX_MESSAGE_BYTES


class Init(BaseModel):
    type: Literal["init"]
    after: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    issues: list[str] | None = None
    watch: bool = False


class Task(BaseModel):
    type: Literal["task", "message"]
    content: str


_MESSAGE: TypeAdapter[Init | Task] = TypeAdapter(
    Annotated[Init | Task, Field(discriminator="type")]
)


def parse(raw: bytes) -> Init | Task:
    if len(raw) > MAX_MESSAGE_BYTES:
        raise UsageError(f"The message is too long. Keep it within {MAX_MESSAGE_BYTES} bytes.")
    try:
        return _MESSAGE.validate_json(raw)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{part}: " for part in first["loc"][1:])
        raise UsageError(
            f'{where}{first["msg"]}. Send {{"type": "init"}}, '
            'then {"type": "task", "content": TEXT}.'
        ) from None
