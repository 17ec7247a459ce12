"""The neutral message that commands make and channels draw, and what a channel must do."""
