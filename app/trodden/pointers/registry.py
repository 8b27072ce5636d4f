"""The resolvers that this installation has."""

from importlib.metadata import EntryPoint, entry_points
from typing import Any

from trodden.domain.errors import StartupError
from trodden.pointers.resolver import Resolver
from trodden.pointers.resolvers.blob import Blob
from trodden.pointers.resolvers.http import Http
from trodden.pointers.resolvers.llm import Llm
from trodden.pointers.resolvers.mcp import Mcp
from trodden.pointers.resolvers.recall import Recall
from trodden.pointers.resolvers.search import Search
from trodden.pointers.resolvers.steps import Join, Select
from trodden.settings import Settings

GROUP = "trodden.resolvers"
_BUILT_IN: tuple[type[Resolver[Any]], ...] = (Blob, Http, Mcp, Search, Llm, Recall, Select, Join)


def load_resolvers(settings: Settings) -> dict[str, Resolver[Any]]:
    resolvers = {kind.name: kind(settings) for kind in _BUILT_IN}
    for entry in entry_points(group=GROUP):
        resolver = _plug_in(entry, settings)
        if resolvers.setdefault(resolver.name, resolver) is not resolver:
            raise StartupError(f"The resolver plug-in {entry.value} takes the name `{resolver.name}`, which is in use.")
    return resolvers


def _plug_in(entry: EntryPoint, settings: Settings) -> Resolver[Any]:
    try:
        resolver = entry.load()(settings)
    except (ImportError, AttributeError, TypeError) as error:
        raise StartupError(f"The resolver plug-in {entry.value} does not load ({error}). Mend or remove it.") from None
    declared = all(hasattr(resolver, name) for name in ("name", "description", "args", "effect"))
    if not (isinstance(resolver, Resolver) and declared and resolver.runs == "outside"):
        raise StartupError(
            f"The resolver plug-in {entry.value} must be a Resolver with a name, a description, args and an effect."
        )
    return resolver
