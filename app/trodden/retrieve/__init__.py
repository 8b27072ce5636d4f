"""Finds and ranks the memories that answer a question. Pure: no database, and no model but those passed in."""
