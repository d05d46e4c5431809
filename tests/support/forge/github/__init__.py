"""A stand-in for GitHub, with real git behind it.

`description.py` holds its routes and answers to GitHub's published description. Behaviour that the
description leaves open, such as which actions change `updated_at`, is our own reading of GitHub.
"""
