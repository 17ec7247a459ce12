"""The places where messages are sent and received. Each translates, and decides nothing."""
