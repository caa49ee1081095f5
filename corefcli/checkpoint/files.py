"""What all stored files have in common: they appear whole, and say which format they are in."""

import json
from pathlib import Path
from typing import Any

from corefcli.checkpoint.migrations import FORMAT_VERSION
from corefcli.errors import ModelError
from corefcli.files.output import replace_file


def write_json(path: Path, content: dict[str, Any]) -> None:
    replace_file(path, (json.dumps(content, indent=2) + "\n").encode())


def parse_versioned(text: str | bytes, path: Path) -> dict[str, Any]:
    """A JSON object whose `format_version` this release can read."""
    try:
        content = json.loads(text)
    except ValueError as error:
        raise damaged(path, f"not JSON: {error}") from error
    version = content.get("format_version") if isinstance(content, dict) else None
    if type(version) is not int or version < 1:
        raise ModelError(f"{path} has no format_version, so `corefcli train` did not write it; check the path")
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{path} is in format {version}, and this corefcli reads up to {FORMAT_VERSION}; upgrade corefcli"
        )
    return content


def damaged(path: Path, fault: object) -> ModelError:
    return ModelError(f"{path} is damaged ({fault}); restore it from a copy, or train again")
