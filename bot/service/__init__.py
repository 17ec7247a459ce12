"""Starts and stops the service, and runs its scheduled jobs."""
