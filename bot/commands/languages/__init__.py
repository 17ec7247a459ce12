"""Translation on request."""
