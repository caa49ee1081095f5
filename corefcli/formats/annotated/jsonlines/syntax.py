"""The keys of a jsonlines record."""

import re
from dataclasses import dataclass

from corefcli.document import Source
from corefcli.formats.annotated.jsonlines.record import Record

VERSION_KEY = "corefcli_format"
VERSION = 1  # which is also the version of a record that states none
KNOWN_KEYS = frozenset({VERSION_KEY, "doc_key", "sentences", "speakers", "clusters"})
# Other tools store coreference under many names: predicted_clusters, word_clusters, gold_mentions, top_spans...
ANNOTATION_KEY = re.compile(
    r"(^|_)(clusters?|mentions?|antecedents?|corefs?|coreference|top_spans|head2span|head_scores)(_|$)"
    r"|^(names|probabilities)$",
    re.IGNORECASE,
)
# These are common words, so they are taken for annotation only in a record that corefcli wrote.
RESULT_KEYS = frozenset({"types", "conventions", "quotations"})
LAYOUT_KEYS = frozenset({"text", "char_starts", "paragraphs", "chapters"})
FIELDS_KEY = "record"  # maps the names of the fields of the record that the text came in to their keys here


def is_result(record: Record) -> bool:
    return VERSION_KEY in record.places or "probabilities" in record.places


def is_annotation(key: str, record: Record) -> bool:
    is_named_so = bool(ANNOTATION_KEY.search(key)) and not key.startswith(FIELDS_KEY + ".")
    return is_named_so or (key in RESULT_KEYS and is_result(record))


@dataclass(frozen=True)
class JsonlinesSource(Source):
    """All of the record, whichever chunk this is the source of."""

    before: str  # a byte-order mark, and for a file's first record the lines before it
    record: Record
    end: str  # of the line
