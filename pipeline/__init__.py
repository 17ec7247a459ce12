"""Turns feeds into briefings and answers. It knows no chat platform."""
