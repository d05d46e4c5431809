"""Move a SQLite tracker into a shared database."""
