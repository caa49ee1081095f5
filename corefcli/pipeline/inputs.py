"""Reading files for a resolver."""

import logging
from collections.abc import Iterator
from pathlib import Path

from corefcli.chunks import Gap
from corefcli.errors import InputError
from corefcli.files.lines import display_name
from corefcli.formats.format import ReadOptions
from corefcli.formats.reading import read_chunks
from corefcli.formats.registry import PROSE_FORMATS
from corefcli.pipeline.outputs import FileOptions
from corefcli.pipeline.spooling import SpooledDocument, spool_documents
from corefcli.pipeline.tasks import Request

logger = logging.getLogger(__name__)

CHUNK_WORDS = 1000


def read_spooled(file: Path, given: FileOptions, request: Request) -> Iterator[SpooledDocument | Gap]:
    """Gold mentions are wanted before the first sentence, so with them each document is held whole."""
    name = display_name(file)
    options = ReadOptions(
        None if request.gold_mentions else CHUNK_WORDS, request.conventions(name, None), given.text_field
    )
    has_words = has_mentions = False
    for item in spool_documents(read_chunks(file, given.source_format, given.encoding, options)):
        if request.gold_mentions and isinstance(item, SpooledDocument):
            document = item.first.document
            has_words |= bool(document.sentences)
            has_mentions |= bool(document.entities)
            if has_words and document.source and document.source.format in PROSE_FORMATS:
                raise InputError(name, None, "plain text has no mentions to cluster; leave out --gold-mentions")
        yield item
    if has_words and not has_mentions:
        logger.warning("%s: no mention is marked, so none is clustered; leave out --gold-mentions to find them", name)
