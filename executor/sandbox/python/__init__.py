"""Keeping editable installs of the checkout from standing in for a sandbox's code."""
