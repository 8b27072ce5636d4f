"""The Model Context Protocol: a few tools over the native routes."""
