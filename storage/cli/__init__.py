"""The `bd` command line. Keep this file empty: the fast path imports it."""
