"""What is derived from the articles and can be made again: full text, profiles and vectors."""
