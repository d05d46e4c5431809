"""The chaos test."""
