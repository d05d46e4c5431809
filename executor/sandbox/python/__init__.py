"""Make Python import the sandbox's code, even where the checkout is an editable install."""
