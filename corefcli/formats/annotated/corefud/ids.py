"""Keeping entity ids unique in a CorefUD file."""

import logging
import re
from collections.abc import Iterable

from corefcli.document import Source

logger = logging.getLogger(__name__)

_OURS = re.compile(r"e([1-9][0-9]{0,17})")


class EntityIds:
    def __init__(self) -> None:
        self._last = 0
        self._files: dict[str, str] = {}  # for each id that was copied, the file it came from
        self._warned = False

    def new(self) -> str:
        self._last += 1
        while f"e{self._last}" in self._files:
            self._last += 1
        return f"e{self._last}"

    def keep(self, ids: Iterable[str], source: Source) -> dict[str, str]:
        """Take the ids of a document that is being copied. Gives new ones for those that another file has used."""
        clashes = []
        for id in ids:
            if id not in self._files and not self._is_given(id):
                self._files[id] = source.file
            elif self._files.get(id) != source.file:
                clashes.append(id)
            elif not self._warned:
                # A copy of one file has to keep its bytes, this fault included.
                self._warned = True
                logger.warning(
                    "%s:%d: the entity id %r is also in an earlier document; they are two entities here, "
                    "but CorefUD wants ids unique in a file and udapi would merge them",
                    source.file,
                    source.line,
                    id,
                )
        return {id: self.new() for id in clashes}

    def _is_given(self, id: str) -> bool:
        found = _OURS.fullmatch(id)
        return found is not None and int(found[1]) <= self._last
