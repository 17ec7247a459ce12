"""Reads feeds, listing pages and subscription lists into items."""
