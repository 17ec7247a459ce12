"""Feeds, subscriptions and articles, as ingest writes them for all chats."""
