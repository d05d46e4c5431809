"""The commands for the tracker itself."""
