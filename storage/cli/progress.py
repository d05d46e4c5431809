"""A progress bar for importing a large file."""

import sys
from collections.abc import Collection, Iterable

from storage.light_typing import Any

WORTH_A_BAR = 10_000


def with_bar(items: Collection[Any], job: str) -> Iterable[Any]:
    if len(items) < WORTH_A_BAR or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, job, console=Console(stderr=True), transient=True)
