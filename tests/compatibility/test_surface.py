"""The first promise: a program written against a release keeps working in this version."""

import json
from pathlib import Path

import pytest

from tests.compatibility import baselines
from tests.compatibility.differences import Schemas, route_breaks
from tests.compatibility.surface import surface
from trodden import __version__

GONE = object()


@pytest.fixture(scope="module")
def document():
    """Another test holds this file to the code."""
    return json.loads((Path(__file__).parents[2] / "openapi/openapi.json").read_bytes())


@pytest.fixture(scope="module")
def present():
    return surface()


def surface_breaks(old, new):
    return [line for part in old for line in Schemas(old[part], new[part], True).breaks(old[part], new[part], part)]


def test_this_version_has_a_baseline():
    assert __version__ in baselines.VERSIONS


@pytest.mark.parametrize("version", baselines.VERSIONS)
def test_no_route_setting_command_tool_or_sdk_name_is_broken(version, document, present):
    assert route_breaks(baselines.read(version, "openapi"), document) == []
    assert surface_breaks(baselines.read(version, "surface"), present) == []


def edited(original, place, value):
    """`place` has its steps with `>` between them."""
    *steps, last = place.split(">")
    inner = changed = dict(original)
    for step in steps:
        inner[step] = dict(inner[step])
        inner = inner[step]
    if value is GONE:
        del inner[last]
    else:
        inner[last] = value
    return changed


ASK, MEMORY = "components>schemas>ResolveRequest>", "components>schemas>Memory>"


@pytest.mark.parametrize(
    ("place", "value", "named"),
    [
        ("paths>/v1/resolve", GONE, "POST /v1/resolve: is gone"),
        ("paths>/v1/remember>post>responses>202", GONE, "202: is gone"),
        ("paths>/v1/resolve>post>security", [{"key": ["govern"]}], "now needs govern"),
        ("paths>/v1/memories>get>parameters", [], "query.layer: is gone"),
        (ASK + "properties>force", GONE, "force: is gone"),
        (ASK + "required", ["limit"], "limit: is now required"),
        (ASK + "properties>limit>maximum", 100, "maximum is now 100"),
        (ASK + "properties>limit>default", 5, "default is now 5"),
        (ASK + "properties>effort>enum", ["fast"], "'deep' is gone"),
        (ASK + "properties>scope", {"type": "string"}, "null is no longer taken"),
        (MEMORY + "properties>text", GONE, "text: is gone"),
        (MEMORY + "properties>text", {"anyOf": [{"type": "string"}, {"type": "null"}]}, "null is new"),
        (MEMORY + "required", [], "may now be absent"),
        (ASK + "properties>novel", {"type": "string"}, None),
        (ASK + "properties>limit>maximum", 10_000, None),
        (MEMORY + "properties>novel", {"type": "string"}, None),
    ],
)
def test_the_diff_of_routes_names_each_break_and_passes_additions(document, place, value, named):
    few = document | {
        "paths": {path: document["paths"][path] for path in ("/v1/remember", "/v1/resolve", "/v1/memories")}
    }
    found = route_breaks(few, edited(few, place, value))
    assert any(named in line for line in found) if named else found == []


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("settings>properties>rate_limit", GONE),
        ("settings>properties>llm_provider>enum", ["none"]),
        ("commands>properties>serve>properties>--no-worker", GONE),
        ("commands>properties>serve>required", ["--port"]),
        ("tools>properties>resolve>properties>limit", GONE),
        ("sdk>properties>with_memory", GONE),
        ("sdk>properties>Trodden>properties>resolve>properties>limit", GONE),
        ("sdk>properties>Trodden>properties>resolve>properties>argument 1>const", "limit"),
    ],
)
def test_the_diff_of_the_rest_names_each_break(present, place, value):
    assert surface_breaks(present, edited(present, place, value))
