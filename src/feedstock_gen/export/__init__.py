"""`export feedstock` and `export container`."""
