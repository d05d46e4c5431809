"""Whether a night's work could start here, found out with no model call."""
