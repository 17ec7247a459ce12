"""Settings, interface text and bundled feeds."""
