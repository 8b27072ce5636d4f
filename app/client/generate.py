"""Writes the SDK's `models.py` and `operations.py` from the OpenAPI document: `python app/client/generate.py`."""

import json
import keyword
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

PACKAGE = Path(__file__).parent / "trodden_client"
DOCUMENT = Path(__file__).parents[2] / "openapi" / "openapi.json"
Schema = dict[str, Any]

_NOTICE = "Generated from the OpenAPI document by `python app/client/generate.py`."
_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
# Optional, but what nearly every call begins with.
_LEADING = {"remember": "text", "resolve": "query", "revoke": "ids", "delete": "ids"}
_MODELS = f'''"""What the API replies with, and the parts of what it takes.

{_NOTICE}
"""

from __future__ import annotations
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any, Literal, Required, TypedDict
from pydantic import Field, SkipValidation
from trodden_client.calls import Model
'''
_OPERATIONS = f'''"""One method for each route of the API.

{_NOTICE}
"""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from types import EllipsisType
from typing import Any, Literal
from trodden_client import models
from trodden_client.calls import Api, Flow, Listing
from trodden_client.methods import listing, operation

class Operations(Api):
'''


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    place: str
    annotation: str
    required: bool
    description: str


class Writer:
    def __init__(self, document: Schema) -> None:
        self._schemas: dict[str, Schema] = document["components"]["schemas"]
        self._paths = document["paths"]
        self._used: dict[tuple[str, bool], None] = {}

    def operations(self) -> str:
        methods = []
        for path, routes in self._paths.items():
            for verb, route in routes.items():
                if "security" in route:
                    reply = _reply_schema(route)
                    if _carries_a_file(route):
                        self._type(reply, sent=False)  # the method written by hand needs its model
                    else:
                        methods.append(textwrap.indent(self._method(verb.upper(), path, route, reply), "    "))
        return _OPERATIONS + "\n".join(methods)

    def models(self) -> str:
        """Those that `operations` named, and those that they name."""
        written: dict[tuple[str, bool], str] = {}
        while waiting := [key for key in self._used if key not in written]:
            written |= {(name, sent): self._sent(name) if sent else self._reply(name) for name, sent in waiting}
        return _MODELS + "\n".join(text for _, text in sorted(written.items()))

    def _type(self, schema: Schema, *, sent: bool, prefix: str = "") -> str:
        def inner(part: object) -> str:
            return self._type(part, sent=sent, prefix=prefix) if isinstance(part, dict) else "Any"

        if "$ref" in schema:
            name = schema["$ref"].rpartition("/")[2]
            if "properties" not in self._schemas[name]:
                return "Any"
            self._used[name, sent] = None
            return prefix + _class_name(name, sent)
        if options := schema.get("anyOf") or schema.get("oneOf"):
            return " | ".join(dict.fromkeys(map(inner, options)))
        if "enum" in schema or "const" in schema:
            literal = f"Literal{schema.get('enum') or [schema['const']]}"
            return literal if sent else f"SkipValidation[{literal}]"  # a newer server may know more values
        match schema.get("type"):
            case "array":
                return f"{'Sequence' if sent else 'list'}[{inner(schema.get('items'))}]"
            case "object":
                return f"{'Mapping' if sent else 'dict'}[str, {inner(schema.get('additionalProperties'))}]"
            case "string" if schema.get("format") == "date-time":
                return "datetime"
            case "string" if sent and schema.get("description", "").startswith("RFC 3339"):
                return "date | str"
            case kind:
                return _SCALARS.get(str(kind), "Any")

    def _reply(self, name: str) -> str:
        schema = self._schemas[name]
        lines = _docstring(schema.get("description", ""))
        for field, part in schema["properties"].items():
            annotation, options = self._type(part, sent=False), []
            if field not in schema.get("required", ()):
                annotation, options = _optional(annotation), ["default=None"]
            attribute = f"{field}_" if hasattr(BaseModel, field) else _identifier(field)
            if attribute != field:
                options.append(f"alias={field!r}")
            lines.append(f"{attribute}: {annotation}" + (f" = Field({', '.join(options)})" if options else ""))
            lines += _docstring(part.get("description", ""))
        return f"class {_class_name(name, False)}(Model):\n" + textwrap.indent("\n".join(lines), "    ")

    def _sent(self, name: str) -> str:
        schema, lines = self._schemas[name], []
        for field, part in schema["properties"].items():
            annotation = self._type(part, sent=True)
            lines.append(f"{field}: {f'Required[{annotation}]' if field in schema.get('required', ()) else annotation}")
        return f"class {_class_name(name, True)}(TypedDict, total=False):\n" + textwrap.indent("\n".join(lines), "    ")

    def _named(self, schema: Schema) -> Schema:
        schema = schema.get("anyOf", [schema])[0]
        return self._schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema

    def _parameters(self, route: Schema) -> Iterator[Parameter]:
        for given in route.get("parameters", ()):
            if given["in"] != "header":
                as_json = given["name"] == "filter"
                annotation = "Mapping[str, Any]" if as_json else self._type(given["schema"], sent=True)
                description = given.get("description", "")
                yield Parameter(given["name"], given["in"], annotation, given.get("required", False), description)
        if "requestBody" in route:
            body = self._named(route["requestBody"]["content"]["application/json"]["schema"])
            for name, part in body["properties"].items():
                annotation = self._type(part, sent=True, prefix="models.")
                yield Parameter(name, "body", annotation, name in body.get("required", ()), part.get("description", ""))

    def _method(self, verb: str, path: str, route: Schema, reply: Schema) -> str:
        name, parameters = route["operationId"], list(self._parameters(route))
        page = self._named(reply).get("properties", {})
        # A page that says more than its items is given whole.
        paged = page.keys() == {"items", "next_cursor"} and any(each.name == "cursor" for each in parameters)
        if paged:
            parameters = [each for each in parameters if each.name not in ("limit", "cursor")]
        gives = self._type(page["items"]["items"] if paged else reply, sent=False, prefix="models.")

        first = [each for each in parameters if each.required]
        first += [each for each in parameters if not each.required and each.name == _LEADING.get(name)]
        later = [_declared(each, verb) for each in parameters if each not in first]
        arguments = [repr(verb), repr(path), "type(None)" if gives == "None" else gives]
        for place in ("path", "query", "body"):
            if pairs := [f"{each.name!r}: {_identifier(each.name)}" for each in parameters if each.place == place]:
                arguments.append(f"{place}={{{', '.join(pairs)}}}")
        if any(given["name"] == "Idempotency-Key" for given in route.get("parameters", ())):
            if all(each.name != "idempotency_key" for each in parameters):
                later.append("idempotency_key: str | None = None")
            arguments.append("idempotency_key=idempotency_key or self._new_key()")
        elif verb == "POST" and route.get("security") == [{"key": ["read"]}]:
            arguments.append("only_reads=True")
        if paged:
            later.append("page_size: int = 100")
            arguments.append("page_size=page_size")

        declared = ", ".join(["self", *(_declared(each, verb) for each in first), *(["*", *later] if later else [])])
        notes = [f"{_identifier(each.name)}: {each.description}" for each in parameters if each.description]
        lines = _docstring(route.get("description") or f"`{verb} {path}`", *notes)
        lines.append(f"return self.{'_list' if paged else '_call'}({', '.join(arguments)})")
        decorator, result = ("listing", "Listing") if paged else ("operation", "Flow")
        return f"@{decorator}\ndef {name}({declared}) -> {result}[{gives}]:\n" + textwrap.indent(
            "\n".join(lines), "    "
        )


def _given(route: Schema) -> Schema:
    success: Schema = next(reply for status, reply in route["responses"].items() if status.startswith("2"))
    return dict(success.get("content", {}))


def _reply_schema(route: Schema) -> Schema:
    return dict(_given(route).get("application/json", {}).get("schema", {"type": "null"}))


def _carries_a_file(route: Schema) -> bool:
    """Those methods are written by hand, in `transfers.py`."""
    return bool({*_given(route), *route.get("requestBody", {}).get("content", ())} - {"application/json"})


def _declared(parameter: Parameter, verb: str) -> str:
    name = _identifier(parameter.name)
    if parameter.required:
        return f"{name}: {parameter.annotation}"
    if verb == "PATCH":  # where null clears a field, and so differs from leaving it out
        return f"{name}: EllipsisType | {parameter.annotation} = ..."
    return f"{name}: {_optional(parameter.annotation)} = None"


def _optional(annotation: str) -> str:
    return annotation if annotation == "Any" or annotation.endswith("| None") else f"{annotation} | None"


def _identifier(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def _class_name(name: str, sent: bool) -> str:
    words = "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", name.rpartition("schemas__")[2]))
    return f"{words}Param" if sent else words


def _docstring(summary: str, *notes: str) -> list[str]:
    if not summary:
        return []
    lines = [line for paragraph in summary.split("\n\n") for line in (*textwrap.wrap(paragraph, 104), "")]
    lines += [line for note in notes for line in textwrap.wrap(note, 104, subsequent_indent="    ")]
    text = "\n".join(lines).strip().replace("\\", "\\\\")
    return ['"""' + text + ("\n" if "\n" in text or text.endswith('"') else "") + '"""']


def _tidied(source: str, name: str) -> str:
    for command in (["format"], ["check", "--fix-only", "--select", "I,F401"], ["format"]):
        words = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", str(PACKAGE / name)]
        source = subprocess.run(words, input=source, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    return source


def generate(document: Schema) -> dict[str, str]:
    writer = Writer(document)
    sources = {"operations.py": writer.operations(), "models.py": writer.models()}
    return {name: _tidied(source, name) for name, source in sources.items()}


if __name__ == "__main__":
    for file_name, text in generate(json.loads(DOCUMENT.read_text("utf-8"))).items():
        (PACKAGE / file_name).write_text(text, "utf-8")
