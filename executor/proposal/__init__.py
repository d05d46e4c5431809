"""Propose the gates of a new `vc.toml`, and say what any set of gates leaves unchecked."""
