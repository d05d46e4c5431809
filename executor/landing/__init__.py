"""The target branch: how it follows the base, and how a commit gets onto it."""
