"""Turns become claims."""
