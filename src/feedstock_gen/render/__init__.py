"""A plan in; the text of the generated files out."""
