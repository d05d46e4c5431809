"""Issues, the one status change, dependencies and readiness."""
