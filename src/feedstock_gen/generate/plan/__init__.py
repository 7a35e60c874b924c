"""Turns axes, rules and catalogs into jobs, and reasons for what is left out."""
