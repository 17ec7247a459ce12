"""Finds reprints, clusters reports into stories, and applies a chat's corrections."""
