"""Chats, people, and messages on their way."""
