"""Writes the recipe and the variant configs of a plan."""
