"""The keys of a jsonlines record."""

from dataclasses import dataclass

from corefcli.document import Source

VERSION_KEY = "corefcli_format"
VERSION = 1  # which is also the version of a record that states none
KNOWN_KEYS = frozenset({VERSION_KEY, "doc_key", "sentences", "speakers", "clusters"})


@dataclass(frozen=True)
class JsonlinesSource(Source):
    before: str  # blank and stray lines, and a byte-order mark
    record: str
    after: str  # the line end, and for a file's last record the lines that follow
