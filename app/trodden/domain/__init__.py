"""Frozen records and errors. Imports nothing else of ours."""
