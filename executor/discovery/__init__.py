"""Deduplicating, limiting and filing the work that agents discover."""
