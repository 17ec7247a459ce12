"""Destinations: places that are sent a chat's briefings and never answer."""
