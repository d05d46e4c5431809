"""`bd comment`, `bd comments` and `bd note`."""

from contextlib import suppress
from textwrap import indent
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from storage import times
from storage.cli import fields, replies, shapes
from storage.cli.flags import options
from storage.cli.flags.options import Text, Texts
from storage.model import Json
from storage.terminal import one_line
from storage.tracker import changes, lookup, updates
from storage.tracker.updates import Update


class _ListUnlessNamed(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """`bd comments ID` is `bd comments list ID`."""
        return super().resolve_command(ctx, args if args[0] in self.commands else ["list", *args])


commands = typer.Typer()
comments = typer.Typer(
    cls=_ListUnlessNamed,
    help="Show an issue's comments: bd comments ID.",
    context_settings={"ignore_unknown_options": True},  # they are those of `list`
)
commands.add_typer(comments, name="comments")

Words = Annotated[Texts, Argument(metavar="TEXT...")]
File = Annotated[Text, Option("--file", "-f", help="Read the text here; - is stdin.")]
Stdin = Annotated[bool, Option("--stdin", help="The same as --file -.")]


@commands.command()
@comments.command("add")
def comment(
    context: typer.Context,
    issue_id: options.Id,
    words: Words = None,
    author: Annotated[Text, Option("--author", "-a", help="Else the actor.")] = None,
    file: File = None,
    stdin: Stdin = False,
) -> None:
    """Comment on an issue."""
    invocation, text = options.invocation_of(context), _text(context, words, "-" if stdin else file)
    author = author or invocation.who()
    with invocation.writing() as db:
        issue = changes.comment(db, lookup.get(db, issue_id), text, author=author)
    invocation.confirm(issue.comments[-1], f"✓ Comment added to {replies.named(issue)}")


@comments.command("list")
def list_(
    context: typer.Context,
    issue_id: options.Id,
    local_time: Annotated[bool, Option("--local-time", help="Else times are in UTC.")] = False,
) -> None:
    """Show an issue's comments."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        issue = lookup.get(db, issue_id)
    found = [{"issue_id": issue.id} | shapes.comment(written) for written in issue.comments]
    text = "\n\n".join(_paragraph(it, local_time=local_time) for it in found)
    replies.answer(invocation, found, [text or f"{issue.id} has no comments."])


@commands.command()
def note(
    context: typer.Context,
    issue_id: options.Id,
    words: Words = None,
    file: File = None,
    stdin: Stdin = False,
) -> None:
    """Add a line to an issue's notes."""
    invocation, text = options.invocation_of(context), _text(context, words, "-" if stdin else file)
    with invocation.writing() as db:
        issue = updates.apply(db, lookup.get(db, issue_id), Update({}, more_notes=text), actor="")
    invocation.confirm(shapes.plain(issue), f"✓ Note added to {replies.named(issue)}")


def _text(context: typer.Context, words: Texts, file: Text) -> str:
    if words and file:
        context.fail("Give the text once, as arguments or in a file.")
    text = fields.text_in(file).rstrip("\n") if file else " ".join(words or ())
    if not text.strip():
        context.fail("The text is empty. Give it after the id, or with --file.")
    return text


def _paragraph(comment: Json, *, local_time: bool) -> str:
    when = str(comment.get("created_at", ""))
    if local_time:
        with suppress(ValueError, OverflowError):  # an odd time is shown as it is stored
            when = times.format_local(times.parse(when))
    heading = one_line(f"{comment.get('author') or 'unknown'}, {when}")
    return f"{heading}\n{indent(str(comment.get('text', '')), '  ')}"
