"""Polls feeds, reads their pages, and stores and indexes what is new."""
