"""Fetches and runs the small built-in models."""
