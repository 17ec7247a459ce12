"""Turns markup into an article's text and dates."""
