"""What is wrong with a tracker, and mending it."""
