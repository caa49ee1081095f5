"""Finding each key document's response, and each key file's."""

import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from corefcli.document import Document
from corefcli.errors import InputError
from corefcli.scoring.matching.checks import Findings, fault

_MISSING = "the response lacks {count} document(s), scored as empty; the first is {place}"
_EXTRA = "the key lacks {count} document(s), left out of the score; the first is {place}"
_SAME_NAME = "{count} document(s) repeat an earlier name and are paired in order; the first is {place}"


def pair_documents(
    keys: Iterable[Document], responses: Iterable[Document], findings: Findings, *, allow_missing: bool = False
) -> Iterator[tuple[Document, Document]]:
    """Pairs in the key's order. Responses are read only as far as needed, so files in the same order stream."""
    waiting = _Responses(responses)
    names = set()
    for key in keys:
        if key.key and key.key in names:
            findings.add(_SAME_NAME, 1, key)
        names.add(key.key)
        response = waiting.take(key)
        if response is None:
            if not allow_missing:
                unpaired = waiting.take_next()
                hint = f" (the response has {unpaired.key!r})" if unpaired else ""
                raise fault(
                    key, f"document {key.key!r} is not in the response{hint}; --allow-missing scores it as empty"
                )
            findings.add(_MISSING, 1, key)
            response = key.with_entities(())
        yield key, response
    while extra := waiting.take_next():
        if not allow_missing:
            raise fault(extra, f"document {extra.key!r} is not in the key; --allow-missing leaves it out")
        findings.add(_EXTRA, 1, extra)


class _Responses:
    def __init__(self, documents: Iterable[Document]) -> None:
        self._unread = iter(documents)
        self._read: dict[str, deque[Document]] = {}

    def take(self, key: Document) -> Document | None:
        """The next document of that name. One with no name, on either side, goes with whichever is next."""
        name = _name(key)
        if not name:
            return self.take_next()
        while name not in self._read and self._read_one():
            pass
        return self._pop(name) or self._pop("")

    def take_next(self) -> Document | None:
        return self._pop(next(iter(self._read))) if self._read or self._read_one() else None

    def _read_one(self) -> bool:
        document = next(self._unread, None)
        if document:
            self._read.setdefault(_name(document), deque()).append(document)
        return document is not None

    def _pop(self, name: str) -> Document | None:
        if name not in self._read:
            return None
        document = self._read[name].popleft()
        if not self._read[name]:
            del self._read[name]
        return document


def _name(document: Document) -> str:
    # A text from a format without parts becomes part 0 in CoNLL-2012, and is still the same document.
    # Some tools keep the whole header as the name.
    key = re.sub(r"^\((.*)\);? *part 0*(\d+)$", r"\1_\2", document.key)
    return re.sub(r"(_0)+$", "", key)


def pair_files(
    key_folder: Path, keys: Sequence[Path], response_folder: Path, responses: Sequence[Path], *, allow_missing: bool
) -> dict[str, tuple[Path, Path | None]]:
    """(key file, response file) by the key's path within its folder. The two may differ in their suffixes."""
    key_names = {path.relative_to(key_folder).as_posix(): path for path in keys}
    unpaired = {path.relative_to(response_folder).as_posix(): path for path in responses}
    namesakes = {name: unpaired.pop(name) for name in key_names if name in unpaired}
    by_stem: dict[str, list[Path]] = {}
    for name, path in unpaired.items():
        by_stem.setdefault(_stem(name), []).append(path)

    pairs: dict[str, tuple[Path, Path | None]] = {}
    for name, key in key_names.items():
        found = [namesakes[name]] if name in namesakes else by_stem.pop(_stem(name), [])
        if len(found) > 1:
            raise InputError(str(key), None, f"both {found[0]} and {found[1]} could be its response; move one away")
        if not found and not allow_missing:
            raise InputError(
                str(key), None, f"no file of this name in {response_folder}; --allow-missing scores it as empty"
            )
        pairs[name] = key, found[0] if found else None
    if extra := [path for paths in by_stem.values() for path in paths]:
        if not allow_missing:
            raise InputError(
                str(extra[0]), None, f"no file of this name in {key_folder}; --allow-missing leaves it out"
            )
        logging.getLogger(__name__).warning(
            "the key lacks %d file(s), left out of the score; the first is %s", len(extra), extra[0]
        )
    return pairs


def _stem(name: str) -> str:
    return re.sub(r"(\.[^./]*)?(\.gz)?$", "", name, count=1)
