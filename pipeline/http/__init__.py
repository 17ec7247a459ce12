"""Guarded, polite downloads."""
