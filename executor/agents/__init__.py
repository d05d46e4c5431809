"""Coding agents, behind one small protocol."""
