"""Turns ranked memories into text for a prompt."""
