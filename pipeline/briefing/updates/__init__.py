"""What is new in a story that a chat has been sent."""
