"""Webhooks in: each sender's signature, and its events as turns."""
