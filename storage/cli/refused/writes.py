"""Refusals for the commands that change issues."""

from storage.cli.refused.commands import IN_GIT, NO_MOLECULES

_ELSEWHERE = "A tracker belongs to one repository. Run `bd create` in the other one"
_NO_WISPS = "Every issue is kept in the file. Use `bd delete` when you no longer need it."

REFUSED: dict[str, dict[str, str]] = {
    "create": {
        "--repo --rig --prefix": f"{_ELSEWHERE}.",
        "--ephemeral --wisp": _NO_WISPS,
        "--mol-type --wisp-type": NO_MOLECULES,
        "--from-template": "Keep the template in a file, and use --body-file.",
        "--validate": "No headings are required here. Say what done means with --acceptance.",
        "--event-category --event-actor --event-target --event-payload --role-type --agent-rig": (
            "Keep such details with --metadata, or as labels."
        ),
    },
    "update": {
        "--ephemeral": _NO_WISPS,
        "--await-id": "Nothing watches a gate here. Use `bd close` when its wait is over.",
    },
    "create, update": {"--history --no-history": f"{IN_GIT} Drop the flag."},
    "close": {"--continue --no-auto": f"{NO_MOLECULES} --claim-next takes the next ready issue."},
    "delete": {
        "--hard": "Without a tombstone, a merge would bring the issue back. Use --force alone.",
    },
    "": {
        "move refile": f"{_ELSEWHERE}, and `bd close` here.",
        "create-form": "Use `bd create TITLE`, and then `bd edit ID`.",
        "promote": "Use `bd update ID --persistent`.",
        "batch": (
            "`bd update` and `bd close` take several ids, and `bd create` and `bd dep add` take "
            "--file. Each changes all or nothing."
        ),
    },
}
