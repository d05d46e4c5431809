"""Detect and run gates. This package returns verdicts, and files no issues."""
