"""Sentences, terms, names and numbers, in English and Chinese."""
