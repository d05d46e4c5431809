"""Periodic tasks: recovery after a crash, retention, pull requests and planned epics."""
