"""Labels an article: its keywords, its type, and whether it is junk."""
