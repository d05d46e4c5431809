"""The issue file: reading it, merging its lines, and keeping it in step with the database."""
