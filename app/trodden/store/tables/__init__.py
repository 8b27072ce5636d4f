"""The tables, one module a subject. Importing this package registers them all in `metadata`."""

import importlib
import pkgutil

from trodden.store.tables.base import metadata

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["metadata"]
