"""What becomes of the work that agents discover."""
