"""What a language model does for a briefing, where one is set up."""
