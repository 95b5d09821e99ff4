"""Descriptions of a checkout's commands and Python names, in a form that two releases can share."""

import enum
import inspect
import pkgutil
import tomllib
import typing

import click


def programs(root):
    """Each program's entry point, such as `device.cli:main`, by the program's name."""
    return tomllib.loads((root / "pyproject.toml").read_text())["project"]["scripts"]


def commands(root):
    """Each command's arguments and options, by the words that call it."""
    found = {}

    def walk(words, command):
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        options = [each for each in command.params if isinstance(each, click.Option)]
        found[words] = {
            "arguments": [_parameter(each) for each in arguments],
            "options": {
                flag: _parameter(each)
                for each in options
                for flag in each.opts + each.secondary_opts
            },
        }
        for name, each in getattr(command, "commands", {}).items():
            walk(f"{words} {name}", each)

    for name, entry_point in programs(root).items():
        walk(name, pkgutil.resolve_name(entry_point))
    return found


def _parameter(parameter):
    described = {
        "required": parameter.required,
        "values": 0 if getattr(parameter, "is_flag", False) else parameter.nargs,
    }
    if parameter.multiple:
        described["multiple"] = True
    if parameter.envvar:
        described["variable"] = parameter.envvar
    if isinstance(parameter.type, click.Choice):
        described["choices"] = dict.fromkeys(map(str, parameter.type.choices), True)
    return described


def python_name(name):
    """How the object with that dotted name is called, and the public members that it has."""
    found = pkgutil.resolve_name(name)
    if typing.get_origin(found) is typing.Literal:
        return {"members": dict.fromkeys(typing.get_args(found), "choice")}
    if not inspect.isclass(found):
        return {"calls": {"()": _signature(found)}}
    if issubclass(found, enum.Enum):
        return {"members": {each.name: each.value for each in found}}
    own = [each for each in found.__mro__ if each.__module__.startswith("saccade.")]
    names = {name for each in own for name in (*vars(each), *inspect.get_annotations(each))}
    members, calls = {}, {}
    for member in sorted(name for name in names if not name.startswith(("_", "model_"))):
        if inspect.isfunction(method := getattr(found, member, None)):
            calls[member] = _signature(method)
        else:
            members[member] = "attribute"
    if typing.Protocol not in found.__bases__:
        calls["()"] = _signature(found)
    return {"members": members, "calls": calls}


def _signature(function):
    """Each parameter's name, kind and default."""
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]
