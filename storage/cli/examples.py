"""The examples that end the help of a `bd` command."""

from storage.cli.flags.global_flags import GLOBAL_FLAGS as GLOBAL_FLAGS

EXAMPLES = {
    "ready": ("bd ready", "bd ready --label backend --limit 5 --json"),
    "list": ("bd list --status in_progress", "bd list --all --type bug --sort updated"),
    "blocked": ("bd blocked",),
    "show": ("bd show shop-a1b2", "bd show a1b2 c3d4 --json"),
    "stats": ("bd stats",),
    "search": ("bd search csv commas", "bd search export --status open"),
    "query": ("bd query 'type=bug AND (priority<2 OR updated>7d)'",),
    "count": ("bd count --status open --by-priority",),
    "duplicates": ("bd duplicates", "bd duplicates --merge c3d4 --into a1b2"),
    "create": (
        "bd create 'Quote commas in CSV cells' -t bug -p 1",
        "bd create 'Add a TSV export' --acceptance 'Tabs are escaped' --deps a1b2",
    ),
    "update": ("bd update a1b2 --claim", "bd update a1b2 -p 0 --add-label backend"),
    "close": ("bd close a1b2 --reason 'Fixed in export.py'",),
    "reopen": ("bd reopen a1b2 --reason 'Still fails on quotes'",),
    "defer": ("bd defer a1b2",),
    "undefer": ("bd undefer a1b2",),
    "delete": ("bd delete a1b2", "bd delete a1b2 --force"),
    "comment": ("bd comment a1b2 'Only with a comma in the name'", "bd comment a1b2 -f log.txt"),
    "comments": ("bd comments a1b2",),
    "note": ("bd note a1b2 'Tried the csv module'",),
    "label": ("bd label add a1b2 no-auto-claim", "bd label remove a1b2 no-auto-claim"),
    "dep": ("bd dep add c3d4 a1b2  # c3d4 waits for a1b2", "bd dep tree c3d4"),
    "epic": ("bd epic status", "bd epic close-eligible"),
    "remember": ("bd remember 'Prices are in cents' --key prices",),
    "init": ("bd init --prefix shop",),
    "import": ("bd import backup.jsonl",),
    "export": ("bd export -o backup.jsonl",),
    "sync": ("bd sync", "bd sync --pull --push"),
    "doctor": ("bd doctor", "bd doctor --fix"),
}
