"""The `vc` command line: one module for each command, and the helpers that they share."""
