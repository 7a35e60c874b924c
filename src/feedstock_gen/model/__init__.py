"""Frozen types, versions and errors."""
