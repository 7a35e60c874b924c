"""The GitHub Actions workflow, its schedule and its own steps."""
