"""The one-line summary and the examples that `--help` shows for each command."""

from typing import NamedTuple


class Help(NamedTuple):
    line: str
    examples: tuple[str, ...]

    @property
    def epilog(self) -> str:
        return "\n".join(["Examples:", *self.examples])


def _help(line: str, *examples: str) -> Help:
    return Help(line, examples)


HELP = {
    "demo": _help("Watch a whole run on a sample project, with no key", "vc demo"),
    "init": _help("Make the tracker and vc.toml", "vc init", "vc init --prefix shop"),
    "doctor": _help(
        "Try the set-up and the gates, at no cost", "vc doctor", "vc doctor --gate 'pytest -q'"
    ),
    "rehearse": _help(
        "Measure an agent on your own past commits",
        "vc rehearse --dry-run",
        "vc rehearse --last 10 --max-cost 15",
        "vc rehearse --agent claude --agent codex",
    ),
    "cleanup": _help("Clear what a dead executor left", "vc cleanup --dry-run", "vc cleanup"),
    "execute": _help(
        "Work through the ready issues",
        "vc execute --dry-run",
        "vc execute --drain --max-cost 10",
        "vc execute --workers 4 --until 07:00 --background",
    ),
    "run": _help(
        "File one issue and work on it now",
        "vc run 'Quote commas in CSV cells'",
        "vc run 'Add a TSV export' --name tsv --background",
    ),
    "sync": _help("Exchange issues and news with GitHub or Gitea", "vc sync", "vc sync --json"),
    "plan": _help(
        "Turn a goal into an epic of issues",
        "vc plan 'Add CSV export'",
        "vc plan 'Add CSV export' --yes",
    ),
    "discover": _help(
        "Turn linters' and tests' reports into issues",
        "vc discover --dry-run",
        "vc discover semgrep.sarif --label security",
    ),
    "dedup": _help("See whether an issue is known already", "vc dedup --title 'CSV loses commas'"),
    "status": _help("What is running, and what waits", "vc status", "vc status --json"),
    "activity": _help("The latest events", "vc activity -f", "vc activity --issue shop-a1b2"),
    "tail": _help("What an agent says and does", "vc tail", "vc tail shop-a1b2", "vc tail tsv -f"),
    "pause": _help("Start no more runs", "vc pause"),
    "resume": _help(
        "End a pause, or carry on a stopped run",
        "vc resume",
        "vc resume tsv -m 'Use the csv module'",
    ),
    "stop": _help(
        "Stop one run or all, and save the work",
        "vc stop",
        "vc stop --after-current",
        "vc stop tsv",
    ),
    "serve": _help("Serve the dashboard and the API", "vc serve", "vc serve --port 0"),
    "report": _help("The night, and all that waits, on one screen", "vc report", "vc report --all"),
    "inbox": _help("All that waits for you", "vc inbox"),
    "runs": _help("Every attempt", "vc runs", "vc runs --issue shop-a1b2 --json"),
    "show": _help("How a run went, and why", "vc show shop-a1b2", "vc show r-0kod38e5"),
    "diff": _help("What a run changed", "vc diff", "vc diff shop-a1b2"),
    "metrics": _help("Each measure beside its goal", "vc metrics", "vc metrics --since 7d"),
    "accept": _help(
        "Bring landed work into your branch",
        "vc accept --dry-run",
        "vc accept --sync",
        "vc accept shop-a1b2",
    ),
    "revise": _help(
        "Send work back to its agent, with your words",
        "vc revise shop-a1b2 -m 'Use the csv module'",
        "vc revise shop-a1b2 -m 'export.py:42: this drops the header'",
    ),
    "approve": _help("Gate and land work that was held", "vc approve shop-a1b2"),
    "reject": _help(
        "Discard work that was held",
        "vc reject shop-a1b2 -m 'Keep the old test'",
        "vc reject shop-a1b2 --close",
    ),
    "retry": _help(
        "Reopen a parked issue, with your answer", "vc retry shop-a1b2 -m 'Round half up'"
    ),
    "undo": _help("Revert a landing", "vc undo shop-a1b2"),
    "takeover": _help(
        "Finish an issue yourself, in a sandbox",
        "vc takeover shop-a1b2",
        "vc takeover shop-a1b2 --release",
    ),
    "submit": _help("Gate and land what you made there", "vc submit shop-a1b2 -m 'Round half up'"),
    "triage": _help(
        "Decide on the issues that agents proposed",
        "vc triage",
        "vc triage --accept shop-f2yv --reject-all -m 'Not now'",
    ),
}
