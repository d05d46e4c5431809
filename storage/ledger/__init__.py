"""What the executor did: its runs, and the events, calls, verdicts and discoveries of each."""
