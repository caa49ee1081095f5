"""Writing jsonlines: a document's own record, that record with new clusters, or a new record."""

import json
import re
from typing import Any

from corefcli.document import Document
from corefcli.formats.fitting import as_plain_spans
from corefcli.formats.jsonlines.syntax import KNOWN_KEYS, VERSION, VERSION_KEY, JsonlinesSource
from corefcli.formats.losses import Loss, Losses

# Other tools store coreference under many names: predicted_clusters, word_clusters, gold_mentions, top_spans...
_ANNOTATION_KEY = re.compile(
    r"(^|_)(clusters?|mentions?|antecedents?|corefs?|coreference|top_spans|head2span|head_scores)(_|$)", re.IGNORECASE
)


class JsonlinesWriter:
    def __init__(self, losses: Losses) -> None:
        self._losses = losses

    def render(self, document: Document) -> str:
        source = document.source
        if isinstance(source, JsonlinesSource) and not document.reannotated:
            return source.before + source.record + source.after
        document = as_plain_spans(document, self._losses)
        clusters = [[[m.span.start, m.span.end - 1] for m in entity.mentions] for entity in document.entities]
        if isinstance(source, JsonlinesSource):
            return source.before + _with_clusters(source.record, clusters) + source.after
        record = {
            "doc_key": document.key,
            "sentences": [sentence.forms for sentence in document.sentences],
            "speakers": [
                [speaker or "-" for speaker in sentence.speakers or [None] * len(sentence.words)]
                for sentence in document.sentences
            ],
            "clusters": clusters,
            VERSION_KEY: VERSION,
        }
        return json.dumps(record, ensure_ascii=False) + "\n"


def count_extras(source: JsonlinesSource, losses: Losses) -> None:
    """Count what the record holds beyond the document that was read from it."""
    keys = json.loads(source.record).keys()
    read = KNOWN_KEYS if "clusters" in keys else KNOWN_KEYS | {"predicted_clusters"}
    losses[Loss.KEY] += len(keys - read)


def _with_clusters(text: str, clusters: list[Any]) -> str:
    record = {
        key: value for key, value in json.loads(text).items() if key in KNOWN_KEYS or not _ANNOTATION_KEY.search(key)
    }
    record["clusters"] = clusters
    separators = (", ", ": ") if '"sentences": ' in text else (",", ":")
    return json.dumps(record, ensure_ascii=text.isascii() and "\\u" in text, separators=separators)
