"""Cancellation, wake-ups, leases and locks."""
