"""Jobs and their rendered outputs, whoever wrote the recipe."""
