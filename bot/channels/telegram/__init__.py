"""Telegram, translated to and from the neutral message."""
