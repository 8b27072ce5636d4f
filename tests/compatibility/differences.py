"""What a new JSON Schema or OpenAPI document breaks of an old one. Additions and loosenings break nothing."""

from dataclasses import dataclass, field

_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_FIXED = ("pattern", "format", "multipleOf", "uniqueItems")


@dataclass
class Schemas:
    """`old` and `new` are the documents that references point into. What is `sent` goes in; the rest comes out."""

    old: dict
    new: dict
    sent: bool
    _open: set = field(default_factory=set)

    def breaks(self, old, new, place):
        if (pair := (id(old), id(new))) in self._open:
            return []  # a schema that holds itself
        self._open.add(pair)
        olds, news = _forms(old, self.old), _forms(new, self.new)
        # Each form that could be sent must still be taken, and each that can now come back must be a known one.
        if self.sent:
            tries = [[self._form(one, other, place) for other in news] for one in olds]
        else:
            tries = [[self._form(one, other, place) for one in olds] for other in news]
        self._open.remove(pair)
        return [found for each in tries for found in min(each, key=_distance)]

    def _form(self, old, new, place):
        narrow, wide = (old.get("type"), new.get("type")) if self.sent else (new.get("type"), old.get("type"))
        if wide not in (None, narrow) and (narrow, wide) != ("integer", "number"):
            return [f"{place}: the type {narrow or 'any'} is {'no longer taken' if self.sent else 'new'}"]
        found = []
        if (values := _values(new)) is not None:
            found += [f"{place}: the value {value!r} is gone" for value in _values(old) or () if value not in values]
            if self.sent and _values(old) is None:
                found.append(f"{place}: now takes only some values")
        if self.sent:
            found += _narrowings(old, new, place)
        for name, schema in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                found += self.breaks(schema, new["properties"][name], f"{place}.{name}")
            else:
                found.append(f"{place}.{name}: is gone")
        was, now = set(old.get("required", ())), set(new.get("required", ()))
        if self.sent:
            found += [f"{place}.{name}: is now required" for name in sorted(now - was)]
        else:
            found += [f"{place}.{name}: may now be absent" for name in sorted(was - now & {*new.get("properties", ())})]
        for inner in ("items", "additionalProperties", "propertyNames"):
            before, after = (schema.get(inner, True) for schema in (old, new))
            if before is not False and after is not False and (before, after) != (True, True):
                found += self.breaks(before, after, f"{place}[]")
        return found


def _distance(found):
    """The form of the same type is the one to compare with, however much of it has changed."""
    return any(": the type " in line for line in found) and len(found) == 1, len(found)


def _forms(schema, document):
    if schema is True:
        return [{}]
    if "$ref" in schema:
        target = document
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        options, rest = [target], "$ref"
    elif rest := next((word for word in ("anyOf", "oneOf") if word in schema), None):
        options = schema[rest]
    else:
        return [schema]
    beside = {word: value for word, value in schema.items() if word != rest}
    return [form | beside for option in options for form in _forms(option, document)]


def _values(schema):
    return [schema["const"]] if "const" in schema else schema.get("enum")


def _narrowings(old, new, place):
    tighter = [word for word in _FLOORS if word in new and (word not in old or new[word] > old[word])]
    tighter += [word for word in _CEILINGS if word in new and (word not in old or new[word] < old[word])]
    tighter += [word for word in _FIXED if word in new and new[word] != old.get(word)]
    if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
        tighter.append("additionalProperties")
    if old.get("default") is not None and new.get("default") != old["default"]:
        tighter.append("default")
    return [f"{place}: {word} is now {new.get(word)!r}" for word in tighter]


def route_breaks(old, new):
    found = []
    for path, methods in old["paths"].items():
        for method, before in methods.items():
            place, after = f"{method.upper()} {path}", new["paths"].get(path, {}).get(method)
            found += [f"{place}: is gone"] if after is None else _operation(before, after, place, old, new)
    return found


def _operation(before, after, place, old, new):
    found = Schemas(old, new, sent=True).breaks(_inputs(before), _inputs(after), place)
    if after["operationId"] != before["operationId"]:
        found.append(f"{place}: generated clients now call it {after['operationId']}")
    if scopes := _needs(after) - _needs(before):
        found.append(f"{place}: now needs {', '.join(sorted(scopes))}")
    for status, reply in before["responses"].items():
        if status in after["responses"]:
            contents = _contents(reply), _contents(after["responses"][status])
            found += Schemas(old, new, sent=False).breaks(*contents, f"{place} {status}")
        elif status < "400":
            found.append(f"{place} {status}: is gone")
    return found


def _inputs(operation):
    inputs = {f"{one['in']}.{one['name']}": (one["schema"], one) for one in operation.get("parameters", ())}
    if body := operation.get("requestBody"):
        inputs["body"] = _contents(body), body
    return {
        "properties": {name: schema for name, (schema, _) in inputs.items()},
        "required": [name for name, (_, entry) in inputs.items() if entry.get("required")],
    }


def _contents(message):
    return {"properties": {kind: each.get("schema", {}) for kind, each in message.get("content", {}).items()}}


def _needs(operation):
    return {need for way in operation.get("security", ()) for name, scopes in way.items() for need in (name, *scopes)}
