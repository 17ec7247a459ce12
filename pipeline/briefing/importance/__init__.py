"""How much each story matters, and which headline stands for it."""
