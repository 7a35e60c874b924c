"""Reading, validating and writing a project's files."""
