"""What a chat wants more and less of."""
