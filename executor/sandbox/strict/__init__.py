"""Strict confinement: a command sees only what it needs, and has no network but a proxy."""
