"""Each command, once, for every platform."""
