"""The `daybrief` command."""
