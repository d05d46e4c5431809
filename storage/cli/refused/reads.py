"""Refusals for the commands that read issues."""

from storage.cli.refused.commands import NO_MOLECULES

REFUSED: dict[str, dict[str, str]] = {
    "list, show": {"--watch -w": "Run the command under `watch`, or open `vc serve`."},
    "list, ready": {
        "--rig": "Name that project's folder with `bd -C DIR`.",
        "--gated --include-ephemeral --mol --mol-type --wisp-type": NO_MOLECULES,
    },
    "list": {"--skip-labels": "Leave it out: labels cost nothing to load."},
    "show": {
        "--thread": "Use `bd comments ID`, or `bd dep tree ID --direction both` for replies.",
        "--as-of": "Use `git show COMMIT:.beads/issues.jsonl`.",
    },
    "stale": {
        "--threshold -t": "Use --days. `vc status` shows the executors' claims.",
        "--release -r": "Use `bd update ID --status open`. vc frees a dead executor's claims.",
    },
    "dep tree": {"--show-all-paths": "Use `bd graph ID`, which names every blocker of each issue."},
    "graph": {"--html": "Use `bd graph --dot` with Graphviz, or open `vc serve`."},
    "find-duplicates": {"--model": "bd asks no model. Leave it out to compare the words."},
}
