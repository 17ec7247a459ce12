"""Text that a feed repeats from item to item: how it is found, remembered and left out."""
