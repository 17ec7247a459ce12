"""Chooses and ranks the stories of a chat's briefing."""
