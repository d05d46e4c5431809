"""Clients for the hosts of issues and pull requests: GitHub, and Gitea or Forgejo."""
