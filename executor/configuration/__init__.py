"""`vc.toml` and the flags: the settings, and how they are read."""
