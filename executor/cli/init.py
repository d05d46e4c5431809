"""`vc init`."""

from pathlib import Path
from typing import Annotated

import typer

from executor.cli.options import AsJson
from executor.operations.init import initialise
from executor.project.layout import folder_to_initialise
from executor.proposal.words import described, remarks
from storage.cli.display import Cell, show, table, text
from storage.terminal import write_json

NEXT_STEPS = (
    ("bd create 'A task' -d 'Its details'", "give it work"),
    ("vc doctor", "try the set-up and gates, at no cost"),
    ("vc execute --dry-run", "see what it would do"),
    ("vc execute --drain", "let it work"),
)
UNCOPIED = (
    "Sandboxes will lack {}, which git ignores. If the gates need that, and agents may read it, "
    "list it in `copy` under [sandbox] in vc.toml."
)
FORGE = "vc can take its issues from {}: turn on [forge] in vc.toml. See docs/forge.md."


def init(
    prefix: Annotated[str | None, typer.Option(help="What issue ids start with.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make the tracker, and a vc.toml with the agent and gates that are found here."""
    made = initialise(folder_to_initialise(), prefix, Path())
    if as_json:
        write_json(made._asdict() | {"advice": made.advice.as_json()})
        return
    gates = [described(run, made.folders.get(name, ".")) for name, run in made.gates.items()]
    found: list[tuple[str, Cell]] = [
        ("Agent", made.agent or "none found; name one in vc.toml"),
        *(("Gate", gate) for gate in gates or ["none found; add one to vc.toml"]),
        *([("Set-up", made.setup)] if made.setup else []),
        *([("Note", UNCOPIED.format(", ".join(made.uncopied)))] if made.uncopied else []),
        *([("Forge", FORGE.format(made.forge))] if made.forge else []),
        *(
            ("Warning" if it.cure else "Note", text(f"{it.text}\n{it.cure}".strip()))
            for it in remarks(made.advice)
        ),
    ]
    show(
        f"Wrote {made.config}." if made.written else f"Kept {made.config} as it is.",
        table(("", ""), found, header=False),
        "\nCommit vc.toml and .beads/. Then:",
        table(("", ""), NEXT_STEPS, header=False),
    )
