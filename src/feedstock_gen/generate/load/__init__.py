"""Reads and validates a project's files."""
