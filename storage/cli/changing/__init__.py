"""The commands that file and change issues."""
