"""The commands that agents use besides those for issues."""
