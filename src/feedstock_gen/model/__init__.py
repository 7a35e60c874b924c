"""Errors, versions, names, and the schemas of a project's files."""
