"""Tells private URLs from public ones, and keeps their secrets out of text."""
