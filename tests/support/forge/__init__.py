"""Forges to test against: a real Gitea, and a stand-in for GitHub. `bed.py` has their one API."""
