"""Checks a language model's sentences against the passages that they cite.

Names, numbers and dates may differ in format, script and language, and by fair rounding. Some true sentences
are dropped, such as a sum that the model worked out, or a name translated by neither sound nor dictionary.
So a model is told to copy such names in their original spelling.
"""
