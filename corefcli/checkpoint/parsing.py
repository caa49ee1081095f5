"""Stored settings, from parsed JSON back to their dataclasses."""

from dataclasses import asdict
from typing import Any, TypeVar

import msgspec

from corefcli.config import CONFIGS, SystemConfig
from corefcli.errors import CorefError

T = TypeVar("T", bound=Any)


def from_json(kind: type[T], value: Any, where: str) -> T:
    """Refuses values of the wrong type, and keys that are unknown or missing. No default stands in for one."""
    try:
        settings = msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise CorefError(f"wrong setting: {str(error).replace('$', where)}") from None
    _check_keys(value, asdict(settings), where)
    return settings


def model_from_json(value: Any, where: str) -> SystemConfig:
    system = value.get("system") if isinstance(value, dict) else None
    return from_json(next((kind for name, kind in CONFIGS.items() if name == system), SystemConfig), value, where)


def _check_keys(given: Any, wanted: Any, where: str) -> None:
    if isinstance(wanted, dict):
        for fault, keys in (("unknown", given.keys() - wanted.keys()), ("missing", wanted.keys() - given.keys())):
            if keys:
                raise CorefError(f"{fault} setting {where}.{min(keys)}")
        for key in wanted:
            _check_keys(given[key], wanted[key], f"{where}.{key}")
    elif isinstance(wanted, list | tuple):
        for own, other in zip(given, wanted, strict=True):
            _check_keys(own, other, where)
