"""`vc triage`."""

import sys
from typing import Annotated

import typer
from rich.prompt import Prompt

from executor.cli.options import AsJson
from executor.cli.result import print_result
from executor.discovery.untriaged import Proposal, waiting
from executor.errors import UsageError
from executor.operations import triage as triaging
from executor.project import open_project
from executor.project.store import Store
from storage.cli.display import cell, show, table, text
from storage.ledger import discoveries
from storage.terminal import write_json
from storage.tracker import lookup

Ids = list[str] | None


def triage(
    accept: Annotated[Ids, typer.Option(help="Let vc take it. Repeatable.", metavar="ID")] = None,
    reject: Annotated[
        Ids, typer.Option(help="Close it, and never file it again.", metavar="ID")
    ] = None,
    merge: Annotated[Ids, typer.Option(help="Close it as a duplicate.", metavar="ID")] = None,
    into: Annotated[
        str | None, typer.Option(help="Default: the one it resembles.", metavar="ID")
    ] = None,
    accept_all: Annotated[bool, typer.Option("--accept-all", help="Accept all the rest.")] = False,
    reject_all: Annotated[bool, typer.Option("--reject-all", help="Reject all the rest.")] = False,
    reason: Annotated[str, typer.Option("--message", "-m", help="Why it is rejected.")] = "",
    overflow: Annotated[
        bool, typer.Option("--overflow", help="List what a limit kept out.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Accept, reject or merge what agents proposed: by flags, or one by one in a terminal."""
    if accept_all and reject_all:
        raise UsageError("--accept-all and --reject-all contradict each other. Give one of them.")
    project = open_project()
    if overflow:
        _list_overflow(project, as_json)
    elif accept or reject or merge or accept_all or reject_all:
        with project.session.writing() as db:
            done = {
                "accepted": [triaging.accept(db, it).id for it in accept or ()],
                "rejected": [triaging.reject(db, it, reason).id for it in reject or ()],
                "merged": [
                    triaging.merge(db, it, into, actor=project.user).id for it in merge or ()
                ],
            }
            rest = [proposal.issue.id for proposal in waiting(db)]
            done["accepted"] += [triaging.accept(db, it).id for it in rest if accept_all]
            done["rejected"] += [triaging.reject(db, it, reason).id for it in rest if reject_all]
        lines = [f"{verb.capitalize()} {', '.join(ids)}." for verb, ids in done.items() if ids]
        print_result(as_json, done, lines or "Nothing was waiting.")
    else:
        _review_proposals(project, as_json)


def _review_proposals(project: Store, as_json: bool) -> None:
    with project.reading() as db:
        proposals = waiting(db)
    if as_json:
        write_json([proposal.as_json() for proposal in proposals])
    elif not proposals:
        show("Nothing is waiting for triage.")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        for number, proposal in enumerate(proposals, 1):
            _ask_about(project, proposal, f"{number} of {len(proposals)}")
    else:
        rows = [
            (it.id, f"P{it.priority}", by or "", like or "", it.title) for it, by, like in proposals
        ]
        hint = "Decide with: vc triage --accept ID --reject ID --merge ID"
        show(table(("ID", "Pri", "From", "Resembles", "Title"), rows), hint)


def _ask_about(project: Store, proposal: Proposal, position: str) -> None:
    issue, source, resembles = proposal
    facts = f"{position}, P{issue.priority} {issue.type}" + (f", from {source}" if source else "")
    show("", cell(f"{issue.id}  {issue.title}", "bold"), cell(facts, "dim"))
    show(text(issue.text("description")[:1500]))
    with project.reading() as db:
        if other := lookup.find(db, resembles or ""):
            show(cell(f"Resembles {other.id} ({other.status}): {other.title}", "yellow"))
    choices = ["a", "r", *(["m"] if other else []), "s", "q"]
    question = f"accept, reject, {'merge, ' if other else ''}skip or quit"
    answer = Prompt.ask(question, choices=choices, default="s", case_sensitive=False)
    if answer == "q":
        raise typer.Exit
    with project.session.writing() as db:
        if answer == "a":
            triaging.accept(db, issue.id)
        elif answer == "r":
            triaging.reject(db, issue.id)
        elif answer == "m":
            triaging.merge(db, issue.id, None, actor=project.user)


def _list_overflow(project: Store, as_json: bool) -> None:
    with project.reading() as db:
        kept_out = discoveries.over_limit(db)
    rows = [
        (it.run_id, cell(it.title) + text(f"\n{it.description}".rstrip(), "dim")) for it in kept_out
    ]
    words = [table(("Run", "Not filed"), rows)] if rows else "No limit has kept anything out."
    print_result(as_json, [vars(row) for row in kept_out], words)
