"""The checks and repairs of `bd doctor`."""
