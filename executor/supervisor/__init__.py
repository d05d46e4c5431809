"""The read-only questions that a supervisor is asked: a prompt and a typed answer for each."""
