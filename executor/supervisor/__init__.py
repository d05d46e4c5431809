"""An agent asked a read-only question: a prompt and a typed answer each."""
