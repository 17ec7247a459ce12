"""What only PostgreSQL needs: locks and pauses that several machines share."""
