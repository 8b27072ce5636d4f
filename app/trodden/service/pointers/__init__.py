"""Remembering, resolving, keeping and approving pointers."""
