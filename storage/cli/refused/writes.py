"""Refusals for the commands that change issues."""

REFUSED: dict[str, dict[str, str]] = {}
