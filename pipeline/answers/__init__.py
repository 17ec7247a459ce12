"""Answers a question with the articles' own sentences, or a language model's checked ones."""
