"""`bd`: parse, call, print. Kept empty, because the thin entry starts through here."""
