"""People, places and things, and the names that they go by."""

from trodden.reconcile.entities.directory import Directory, keys

__all__ = ["Directory", "keys"]
