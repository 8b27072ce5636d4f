"""Use cases. The only owner of transactions."""
