"""SQL in the words of its callers."""
