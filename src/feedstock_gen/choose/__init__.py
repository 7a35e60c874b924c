"""Chooses the job that suits a machine, for `--for`."""
