"""Opening and upgrading, backup and restore, retention, and integrity."""
