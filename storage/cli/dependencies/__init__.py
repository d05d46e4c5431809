"""The commands for the links between issues."""
