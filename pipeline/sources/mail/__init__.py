"""Newsletters from an IMAP folder, each sender as a feed."""
