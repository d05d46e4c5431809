"""Refusals for the commands that read issues."""

REFUSED: dict[str, dict[str, str]] = {}
