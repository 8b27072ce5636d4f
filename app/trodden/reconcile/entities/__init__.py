"""People, places and things, and the names that they go by."""

from trodden.reconcile.entities.directory import Directory, Sighting, keys

__all__ = ["Directory", "Sighting", "keys"]
