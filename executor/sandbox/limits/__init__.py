"""Limit a command's memory, processes and disk, so that one that runs away fails alone."""
