"""Keeps a home sound and bounded over years."""
