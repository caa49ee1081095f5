"""A folder's hidden list of the predictions in it whose formats cannot say how they were made."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

NAME = ".corefcli"


class Ledger:
    """One line of JSON for each file. The last one counts, and only while the file has its checksum."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, Any]] = {}

    def find(self, path: Path) -> dict[str, Any] | None:
        entry = self._entries(path.parent).get(path.name)
        return entry if entry and entry.get("sha256") == _checksum(path) else None

    def add(self, path: Path, format: str | None, provenance: Mapping[str, Any]) -> None:
        entry = {"file": path.name, "sha256": _checksum(path), "format": format, "corefcli": provenance}
        if self._entries(path.parent).get(path.name) != entry:
            self._entries(path.parent)[path.name] = entry
            with suppress(OSError), (path.parent / NAME).open("a", encoding="ascii") as stream:  # or it is made again
                stream.write(json.dumps(entry) + "\n")

    def _entries(self, folder: Path) -> dict[str, Any]:
        if folder not in self._folders:
            entries = self._folders[folder] = {}
            with suppress(OSError), (folder / NAME).open("rb") as lines:
                for line in lines:
                    with suppress(ValueError, LookupError, TypeError, RecursionError):
                        entry = json.loads(line)
                        entries[entry["file"]] = entry
        return self._folders[folder]


def _checksum(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
    return None
