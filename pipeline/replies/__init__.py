"""What a reply wants, and each kind of reply other than a factual answer."""
