"""Checks a recipe, and gives it its key."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import rfc8785
from pydantic import ValidationError

from trodden.domain.errors import Invalid
from trodden.domain.memory import Category, Effect
from trodden.domain.pointer import MAX_ARGS_BYTES, MAX_DEPTH, MAX_STEPS, Pointer, Recipe
from trodden.govern.secrets import redact, redact_json
from trodden.govern.sensitivity import classify
from trodden.pointers.resolver import Resolver
from trodden.pointers.resolvers.blob import BlobArgs, read_blob
from trodden.pointers.values import Value, leaves


@dataclass(frozen=True, slots=True, kw_only=True)
class Checked:
    resolver: str
    args: Mapping[str, Any]
    """As they are stored: a blob's are a note of its content."""
    canonical_args: bytes
    effect: Effect
    on_memory: bool
    url: str | None
    description: str
    sensitivity: frozenset[Category]
    max_stale_s: float | None
    blob: Value | None


def check_recipe(recipe: Recipe, resolvers: Mapping[str, Resolver[Any]]) -> Checked:
    resolver = resolvers.get(recipe.resolver)
    if resolver is None:
        raise Invalid(f"pointer.resolver: there is no `{recipe.resolver}`. Use one of {', '.join(resolvers)}.")
    args = _parse(resolver, recipe.args)
    _check_inputs(resolver, len(recipe.inputs))
    resolver.check(args, len(recipe.inputs))
    # Leaving defaults out makes a recipe the same whether or not it spells them.
    plain = args.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    blob, stored = None, plain
    if isinstance(args, BlobArgs):
        blob, plain, stored = read_blob(args)
    canonical = _canonical(plain)
    if blob is None:
        _check_storable(plain, canonical)
    description = redact(recipe.description).strip()
    texts = [description, *(leaf for _, leaf in leaves(stored) if isinstance(leaf, str))]
    return Checked(
        resolver=resolver.name,
        args=stored,
        canonical_args=canonical,
        effect=resolver.effect_of(args, len(recipe.inputs)),
        on_memory=resolver.runs == "on_memory",
        url=resolver.url_of(args),
        description=description,
        sensitivity=frozenset(category for text in texts for span in classify(text) for category in span.categories),
        max_stale_s=recipe.max_stale_s,
        blob=blob,
    )


def key_of(recipe: Checked, input_keys: Sequence[str]) -> str:
    """The SHA-256 of `{"args", "inputs", "resolver"}` in the canonical form of RFC 8785."""
    inputs, resolver = rfc8785.dumps(list(input_keys)), rfc8785.dumps(recipe.resolver)
    return hashlib.sha256(
        b'{"args":%b,"inputs":%b,"resolver":%b}' % (recipe.canonical_args, inputs, resolver)
    ).hexdigest()


def place_in_graph(pointer_id: str, inputs: Sequence[Pointer]) -> tuple[tuple[str, ...], int]:
    """Its `graph` and `depth`. There can be no cycle, since a key depends on its inputs' keys."""
    if len({each.id for each in inputs}) < len(inputs):
        raise Invalid("pointer.inputs names one pointer twice. List each once.")
    graph = (*dict.fromkeys(step for each in inputs for step in each.graph), pointer_id)
    depth = 1 + max((each.depth for each in inputs), default=0)
    if depth > MAX_DEPTH:
        raise Invalid(f"pointer.inputs: the graph would be too deep, at {depth} levels. The most is {MAX_DEPTH}.")
    if len(graph) > MAX_STEPS:
        raise Invalid(
            f"pointer.inputs: the graph would be too wide, at {len(graph)} pointers. The most is {MAX_STEPS}."
        )
    return graph, depth


def _parse(resolver: Resolver[Any], given: Mapping[str, Any]) -> Any:
    try:
        return resolver.args.model_validate(given)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, ("pointer.args", *first["loc"])))
        problem = first["msg"].removeprefix("Value error, ").rstrip(".")
        raise Invalid(f"{place}: {problem}. GET /v1/resolvers gives the arguments of `{resolver.name}`.") from None


def _check_inputs(resolver: Resolver[Any], count: int) -> None:
    fewest, most = resolver.inputs
    if not fewest <= count <= most:
        wanted = f"{fewest} to {most}" if fewest < most else str(most or "no")
        wide = "the graph would be too wide: " if count > most > 1 else ""
        raise Invalid(f"pointer.inputs: {wide}`{resolver.name}` takes {wanted} input(s), and was given {count}.")


def _canonical(args: Mapping[str, Any]) -> bytes:
    try:
        return rfc8785.dumps(args)
    except rfc8785.CanonicalizationError:
        raise Invalid("pointer.args holds a number that JSON cannot carry exactly. Send it as text.") from None


def _check_storable(args: Mapping[str, Any], canonical: bytes) -> None:
    if len(canonical) > MAX_ARGS_BYTES:
        raise Invalid(f"pointer.args is over {MAX_ARGS_BYTES:,} bytes. Put long content in a `blob`, as an input.")
    # Redacting would quietly turn it into another recipe.
    for name, value in args.items():
        if name != "credential" and redact_json(value, name) != value:
            raise Invalid(
                f"pointer.args.{name} seems to hold a secret. "
                "Store that with PUT /v1/credentials/{name}, and give its name as `credential`."
            )
