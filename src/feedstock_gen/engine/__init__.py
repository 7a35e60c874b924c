"""Axes, rules and catalogues in; jobs and reasons out. No I/O."""
