"""Keeping the tracker and a forge in step: issues in, progress out, and pull requests' feedback."""
