"""`vc`: parse, call, print."""
