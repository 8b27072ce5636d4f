"""What programs use besides the routes: settings, commands, MCP tools and the SDK, each as the schema of its inputs."""

import dataclasses
import importlib
import inspect

import typer.main

import trodden_client
from trodden.api.mcp.catalog import tools_for
from trodden.cli import app
from trodden.domain.user import SCOPES
from trodden.settings import Settings

_SDK_MODULES = ("memory_tool", "langgraph", "models")


def surface():
    return {
        "settings": Settings.model_json_schema(),
        "commands": _command(typer.main.get_command(app)),
        "tools": _named({tool.name: tool.input_schema for tool in tools_for(SCOPES)}),
        "sdk": _named(_sdk()),
    }


def _named(schemas, required=()):
    return {"properties": schemas, "required": list(required)}


def _command(command):
    inputs, required = {}, []
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    for one in command.params:
        names = [f"argument {arguments.index(one) + 1}"] if one in arguments else [*one.opts, *one.secondary_opts]
        if not getattr(one, "hidden", False):
            inputs |= dict.fromkeys(names, _option(one))
            required += names[:1] if one.required else []
    inner = getattr(command, "commands", {})
    return _named(inputs | {name: _command(one) for name, one in inner.items() if not one.hidden}, required)


def _option(option):
    default = option.default if isinstance(option.default, str | int | float) else None
    kind = "flag" if getattr(option, "is_flag", False) else "string"
    schema = {"type": kind, "default": default, "minimum": option.min, "maximum": option.max}
    return {word: value for word, value in schema.items() if value is not None}


def _sdk():
    public = {name: getattr(trodden_client, name) for name in trodden_client.__all__}
    for name in _SDK_MODULES:
        module = importlib.import_module(f"trodden_client.{name}")
        for own, value in inspect.getmembers(module, inspect.isclass):
            if value.__module__ == module.__name__ and not own.startswith("_"):
                public[f"{name}.{own}"] = value
    return {name: _class(value) if inspect.isclass(value) else _function(value) for name, value in public.items()}


def _class(kind):
    members = {}
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("trodden_client"):
            members |= {name: {} for name in inspect.get_annotations(base)}
            own = {name: getattr(base, name, None) for name in vars(base)}
            members |= {name: _function(one) if inspect.isfunction(one) else {} for name, one in own.items()}
    # A reply's class is built by the SDK alone, so it may gain fields.
    called = () if dataclasses.is_dataclass(kind) else ("__init__",)
    kept = {name: one for name, one in members.items() if not name.startswith("_") or name in called}
    return _named(kept | {f"is a {base.__name__}": {} for base in kind.__mro__[1:] if issubclass(base, Exception)})


def _function(function):
    inputs, required = {}, []
    for position, one in enumerate(inspect.signature(function).parameters.values()):
        if one.kind <= one.POSITIONAL_OR_KEYWORD:
            inputs[f"argument {position}"] = {"const": one.name}
        if one.kind != one.POSITIONAL_ONLY:
            inputs[one.name] = {}
        if one.default is one.empty and one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            required.append(one.name)
    return _named(inputs, required)
