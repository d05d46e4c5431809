"""Render lists of issues and statistics as tables."""

from collections import defaultdict
from collections.abc import Iterator

from rich.text import Text

from storage import model
from storage.cli import display
from storage.cli.display import Cell, cell
from storage.model import Issue
from storage.terminal import counted
from storage.tracker.selection import Page
from storage.tracker.stats import Summary

STATUS_STYLES = {model.IN_PROGRESS: "yellow", model.BLOCKED: "red", model.CLOSED: "green"}
PRIORITY_STYLES = {0: "bold red", 1: "red"}


def show_page(page: Page, nothing: str, *, nested: bool = False) -> None:
    if not page.issues:
        display.show(nothing)
        return
    rows = [
        [*_identity(issue, depth), status_of(issue), issue.type, _title(issue, _assigned(issue))]
        for issue, depth in (_nested(page.issues) if nested else ((it, 0) for it in page.issues))
    ]
    total = counted(len(rows), "issue")
    footer = f"The first {total}; `--limit 0` shows all." if page.has_more else total
    display.show(display.table(["ID", "Pri", "Status", "Type", "Title"], rows), cell(footer, "dim"))


def show_blocked(held: list[tuple[Issue, list[str]]]) -> None:
    if not held:
        display.show("Nothing is blocked.")
        return
    rows = [
        [*_identity(issue), _title(issue, f"(blocked by {', '.join(blockers)})")]
        for issue, blockers in held
    ]
    footer = cell(counted(len(rows), "blocked issue"), "dim")
    display.show(display.table(["ID", "Pri", "Title"], rows), footer)


def show_summary(summary: Summary) -> None:
    always = {
        "Total issues": summary.total_issues,
        "Open": summary.open_issues,
        "In progress": summary.in_progress_issues,
        "Closed": summary.closed_issues,
        "Blocked": summary.blocked_issues,
        "Ready": summary.ready_issues,
    }
    if_any = {
        "Deferred": summary.deferred_issues,
        "Pinned": summary.pinned_issues,
        "Deleted": summary.tombstone_issues,
        "Epics ready to close": summary.epics_eligible_for_closure,
    }
    rows = [(name, str(n)) for name, n in (always | if_any).items() if n or name in always]
    if summary.closed_issues:
        rows.append(("Average lead time", f"{summary.average_lead_time_hours:.1f} hours"))
    display.show(display.table(["Figure", "Value"], rows, header=False))


def status_of(issue: Issue) -> Text:
    return cell(issue.status, STATUS_STYLES.get(issue.status, ""))


def priority_of(issue: Issue) -> Text:
    return cell(f"P{issue.priority}", PRIORITY_STYLES.get(issue.priority, ""))


def _nested(issues: list[Issue]) -> Iterator[tuple[Issue, int]]:
    """Put each issue below its parent, if that is listed too, and give its depth."""
    left, children = {issue.id for issue in issues}, defaultdict(list)
    for issue in issues:
        parents = (it for it in issue.depends_on(model.PARENT_CHILD) if it in left)
        children[next(parents, "")].append(issue)
    pending = [(it, 0) for it in reversed([*children[""], *issues])]  # a cycle has no top
    while pending:
        issue, depth = pending.pop()
        if issue.id in left:
            left.remove(issue.id)
            yield issue, depth
            pending += ((child, depth + 1) for child in reversed(children[issue.id]))


def _identity(issue: Issue, depth: int = 0) -> list[Cell]:
    branch = "  " * (depth - 1) + "└ " if depth else ""
    return [Text.assemble(branch, cell(issue.id, "cyan")), priority_of(issue)]


def _title(issue: Issue, remark: str) -> Text:
    return Text(" ").join(filter(None, [cell(issue.title), cell(remark, "dim")]))


def _assigned(issue: Issue) -> str:
    return f"@{issue.assignee}" if issue.assignee else ""
