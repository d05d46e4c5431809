"""Refusals for the global flags, the tracker's upkeep, and the commands that we lack."""

REFUSED: dict[str, dict[str, str]] = {
    "": {"--profile": "Use `python -m cProfile`.", "jira": "Use `bd import`."},
}
