"""Talks to people: commands, chat platforms, the command line and the service."""
