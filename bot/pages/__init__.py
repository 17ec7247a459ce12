"""Briefings as documents: Markdown, web pages, and a published folder of them."""
