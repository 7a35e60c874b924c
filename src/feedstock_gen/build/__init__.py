"""Sources, staging, tests and promotion around rattler-build."""
