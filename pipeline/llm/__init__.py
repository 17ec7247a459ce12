"""Calls language models, within a budget. It knows nothing of briefings or answers."""
