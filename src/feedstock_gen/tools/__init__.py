"""Processes, files, YAML and the network. No other package starts a process."""
