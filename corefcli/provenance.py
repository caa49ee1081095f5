"""The statement of how a prediction was made, as files hold it: one line of JSON."""

import json
from collections.abc import Mapping
from typing import Any


def format_provenance(provenance: Mapping[str, Any]) -> str:
    return json.dumps(provenance, separators=(", ", ": "))


def parse_provenance(text: str) -> dict[str, Any] | None:
    try:
        return as_provenance(json.loads(text))
    except (ValueError, RecursionError):
        return None


def as_provenance(value: object) -> dict[str, Any] | None:
    return value if isinstance(value, dict) and "version" in value and "model" in value else None
