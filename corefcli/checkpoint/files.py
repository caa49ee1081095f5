"""What all stored files have in common: they appear whole, and say which format they are in."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from corefcli.errors import CorefError, ModelError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which then takes the place of `path`. A kill at any moment leaves the old or the new."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        with partial.open("r+b") as stream:
            os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        raise CorefError(f"cannot write {path}: {error.strerror or error}; check the disk and permissions") from error
    finally:
        if partial.exists():
            partial.unlink()


def write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def parse_versioned(text: str | bytes, path: Path, newest: int) -> dict[str, Any]:
    """A JSON object whose `format_version` this release can read."""
    try:
        content = json.loads(text)
    except ValueError as error:
        raise damaged(path, f"not JSON: {error}") from error
    version = content.get("format_version") if isinstance(content, dict) else None
    if type(version) is not int or version < 1:
        raise ModelError(f"{path} has no format_version, so `corefcli train` did not write it; check the path")
    if version > newest:
        raise ModelError(f"{path} is in format {version}, and this corefcli reads up to {newest}; upgrade corefcli")
    return content


def damaged(path: Path, fault: object) -> ModelError:
    return ModelError(f"{path} is damaged ({fault}); restore it from a copy, or train again")
