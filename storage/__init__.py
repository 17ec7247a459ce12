"""Tables, queries, migrations and the derived indexes."""
