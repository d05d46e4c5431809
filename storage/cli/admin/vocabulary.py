"""`bd statuses` and `bd types`."""

import typer

from storage import model
from storage.cli import replies
from storage.cli.flags import options
from storage.terminal import one_line
from storage.tracker.vocabulary import STATUS, TYPE

commands = typer.Typer()

# Beads' categories, besides `wip`.
CATEGORIES = {
    "active": (model.OPEN,),
    "done": (model.CLOSED,),
    "frozen": (model.DEFERRED, model.PINNED),
}


@commands.command()
def statuses(context: typer.Context) -> None:
    """List the statuses that an issue can have."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        custom, declared = STATUS.custom(db), STATUS.declared(db)
    category = {name: kind for kind, names in CATEGORIES.items() for name in names}
    answer = {
        "built_in_statuses": [
            {"name": name, "category": category.get(name, "wip")} for name in STATUS.suggested
        ],
        "custom_statuses": [
            {"name": name, "category": declared.get(name) or "unspecified"} for name in custom
        ],
    }
    replies.answer(invocation, answer, [*STATUS.suggested, *_marked(custom)])


@commands.command()
def types(context: typer.Context) -> None:
    """List the types that an issue can have."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        custom = TYPE.custom(db)
    answer = {"core_types": [{"name": name} for name in TYPE.suggested], "custom_types": custom}
    replies.answer(invocation, answer, [*TYPE.suggested, *_marked(custom)])


def _marked(custom: list[str]) -> list[str]:
    return [one_line(f"{name} (custom)") for name in custom]
