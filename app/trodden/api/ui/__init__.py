"""The inspector: a page of plain ES modules that uses the public API."""
