"""The executor's loop: what may start, claiming it, and the workers that run it."""
