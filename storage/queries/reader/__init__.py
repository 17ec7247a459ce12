"""What one chat may see, has been sent, and has marked."""
