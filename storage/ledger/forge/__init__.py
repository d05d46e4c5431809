"""What vc knows of a forge, and what it has yet to tell it."""
