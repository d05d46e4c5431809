"""What a person does to the work."""
