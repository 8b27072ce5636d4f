"""Tables, all SQL, and Redis. Nothing here commits."""
