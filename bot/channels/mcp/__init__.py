"""Serves one chat to an AI assistant over the Model Context Protocol, read-only."""
