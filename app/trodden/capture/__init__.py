"""Capture: what a caller sent becomes turns."""
