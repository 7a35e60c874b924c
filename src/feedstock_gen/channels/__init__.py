"""Conda channels: solving, installing, indexing and uploading."""
