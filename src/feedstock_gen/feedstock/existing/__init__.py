"""Reads a feedstock that we did not generate: `recipe/recipe.yaml` and its variant configs."""
