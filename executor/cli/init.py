"""`vc init`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from executor.cli.options import AsJson
from executor.concurrency.cancel import CancelToken
from executor.operations import strict_trial
from executor.operations.init import Initialised, initialise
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
TRYING = (
    "Trying the set-up and gates under strict confinement, for {} seconds at most. "
    "Ctrl+C or --no-trial skips this.\n"
)
STRICT = "strict, since the gates pass under it"
NOT_STRICT = (
    "not strict, since {}. If `vc doctor --confine strict` passes, "
    'put confine = "strict" in vc.toml.'
)


def init(
    prefix: Annotated[str | None, typer.Option(help="What issue ids start with.")] = None,
    as_json: AsJson = False,
    no_trial: Annotated[
        bool,
        typer.Option("--no-trial", envvar="VC_NO_TRIAL", help="Do not try the gates under strict."),
    ] = False,
) -> None:
    """Make the tracker, and a vc.toml with the agent and gates that are found here."""
    made = initialise(folder_to_initialise(), prefix, Path())
    stop, trial, confinement = CancelToken(), None, ""
    if made.written and made.gates and not no_trial:
        with stop.on_signals():
            problem = strict_trial.try_strict(Path(made.config), stop, _announce)
        trial = {"strict": not problem, "problem": problem}
        confinement = NOT_STRICT.format(problem) if problem else STRICT
    if as_json:
        write_json(made._asdict() | {"advice": made.advice.as_json(), "trial": trial})
    else:
        _show(made, confinement)
    if stop.signal:
        raise typer.Exit(128 + stop.signal)


def _announce() -> None:
    sys.stderr.write(TRYING.format(strict_trial.SECONDS))


def _show(made: Initialised, confinement: str) -> None:
    gates = [described(run, made.folders.get(name, ".")) for name, run in made.gates.items()]
    found: list[tuple[str, Cell]] = [
        ("Agent", made.agent or "none found; name one in vc.toml"),
        *(("Gate", gate) for gate in gates or ["none found; add one to vc.toml"]),
        *([("Set-up", made.setup)] if made.setup else []),
        *([("Confine", text(confinement))] if confinement else []),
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
