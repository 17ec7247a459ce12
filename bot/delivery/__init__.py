"""From a reply to its receipt: splitting, the outbox and pacing."""
