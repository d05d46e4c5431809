"""Ask a gate's test runners for their own list of results, without changing its command."""
