"""From a received message to its reply: access, the inbox, parsing and dispatch to a command."""
