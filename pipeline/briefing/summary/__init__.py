"""Summarises a story in its reports' own sentences."""
