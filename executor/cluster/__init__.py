"""Several executors: who is alive, heartbeats, and joining a shared database."""
