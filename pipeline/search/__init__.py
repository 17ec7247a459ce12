"""Finds articles and passages, by their words and by vectors."""
