"""Stored settings, from parsed JSON back to their dataclasses."""

import dataclasses
import types
import typing
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, TypeVar

from corefcli.config import CONFIGS, SystemConfig
from corefcli.errors import CorefError

T = TypeVar("T")


def from_json(kind: type[T], value: Any, where: str) -> T:
    """Build a dataclass from parsed JSON, refusing unknown keys, missing keys and values of the wrong type."""
    return typing.cast(T, _convert(kind, value, where))


def _convert(kind: Any, value: Any, where: str) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is SystemConfig and isinstance(value, Mapping):
        kind = next((own for system, own in CONFIGS.items() if system == value.get("system")), kind)
    if origin is types.UnionType:
        return None if value is None else _convert(arguments[0], value, where)
    if origin is tuple:
        if isinstance(value, list) and arguments[-1] is ...:
            return tuple(_convert(arguments[0], item, where) for item in value)
        if isinstance(value, list) and len(value) == len(arguments):
            return tuple(_convert(own, item, where) for own, item in zip(arguments, value, strict=True))
    elif isinstance(kind, type) and dataclasses.is_dataclass(kind):
        if isinstance(value, Mapping):
            hints = typing.get_type_hints(kind)
            fields = {field.name: hints[field.name] for field in dataclasses.fields(kind)}
            for fault, keys in (("unknown", value.keys() - fields.keys()), ("missing", fields.keys() - value.keys())):
                if keys:
                    raise CorefError(f"{fault} setting {where}.{min(keys)}")
            return kind(**{key: _convert(fields[key], value[key], f"{where}.{key}") for key in fields})
    elif issubclass(kind, StrEnum):
        if value in list(kind):
            return kind(value)
    elif type(value) is kind or (kind is float and type(value) is int):
        return value
    raise CorefError(f"setting {where} cannot be {value!r}")
