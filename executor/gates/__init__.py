"""Running and detecting gates. Returns verdicts and files nothing."""
