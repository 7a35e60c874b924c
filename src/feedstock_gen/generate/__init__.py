"""Turns a project's files into a standard feedstock."""
