"""The keys of a jsonlines record."""

import re
from dataclasses import dataclass

from corefcli.document import Source
from corefcli.formats.annotated.jsonlines.record import Record
from corefcli.provenance import as_provenance

VERSION_KEY = "corefcli_format"
VERSION = 1  # which is also the version of a record that states none
KNOWN_KEYS = frozenset({VERSION_KEY, "doc_key", "sentences", "speakers", "clusters"})
PROVENANCE_KEY = "corefcli"
# Other tools store coreference under many names: predicted_clusters, word_clusters, gold_mentions, top_spans...
ANNOTATION_KEY = re.compile(
    r"(^|_)(clusters?|mentions?|antecedents?|corefs?|coreference|top_spans|head2span|head_scores)(_|$)"
    r"|^(names|probabilities|entity_pronouns|in_cast|corefcli)$",
    re.IGNORECASE,
)
# These are common words, so they are taken for annotation only in a record that corefcli wrote.
RESULT_KEYS = frozenset({"types", "conventions", "quotations"})
_OWN_KEYS = frozenset({"names", "probabilities", "entity_pronouns", "in_cast", "split_antecedents", PROVENANCE_KEY})
LAYOUT_KEYS = frozenset({"text", "char_starts", "paragraphs", "chapters", "book_title", "word_places"})
FIELDS_KEY = "record"  # maps the names of the fields of the record that the text came in to their keys here


def is_result(record: Record) -> bool:
    return VERSION_KEY in record.places or "probabilities" in record.places


def is_annotation(key: str, record: Record) -> bool:
    """Whether new clusters make it false. Another tool's annotation is a list, and not one of strings."""
    if key in _OWN_KEYS or (key in RESULT_KEYS and is_result(record)):
        return key != "names" or is_result(record)
    if key == "language":
        made = as_provenance(record.get(PROVENANCE_KEY))
        fields = record.get(FIELDS_KEY)
        return (
            made is not None and made.get(key) == record.get(key) and not (isinstance(fields, dict) and key in fields)
        )
    is_named_so = bool(ANNOTATION_KEY.search(key)) and not key.startswith(FIELDS_KEY + ".")
    return is_named_so and record.is_array(key) and not isinstance(next(record.items(key), None), str)


@dataclass(frozen=True)
class JsonlinesSource(Source):
    """All of the record, whichever chunk this is the source of."""

    before: str  # a byte-order mark, and for a file's first record the lines before it
    record: Record
    end: str  # of the line
