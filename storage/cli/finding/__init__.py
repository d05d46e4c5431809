"""The commands that find issues."""
