"""A sample project, and a small agent to work on it."""
