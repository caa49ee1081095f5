"""Reading documents as a resolver takes them: sentence by sentence, without their entities."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from corefcli.document import Format, Sentence, Text
from corefcli.errors import InputError
from corefcli.formats.backlog import Backlog
from corefcli.formats.chunks import Chunk, Gap, Namer
from corefcli.formats.lines import check_encoding, display_name
from corefcli.formats.reading import inputs_in, is_folder, read_chunks

logger = logging.getLogger(__name__)

CHUNK_WORDS = 1000


def read_texts(
    path: Path, *, format: Format | None = None, encoding: str = "utf-8", gold_mentions: bool = False
) -> Iterator[tuple[str, Text]]:
    """Each document's key and its text, which is read as its sentences are asked for. The input may be plain text."""
    check_encoding(encoding)
    files = inputs_in(path, format) if is_folder(path) else [path]
    items = chain.from_iterable(read_for_resolver(file, format, encoding, gold_mentions) for file in files)
    return texts_of(items, gold_mentions)


def read_for_resolver(file: Path, format: Format | None, encoding: str, gold_mentions: bool) -> Iterator[Chunk | Gap]:
    """Gold mentions are wanted before the first sentence, so with them each document is read whole."""
    if not gold_mentions:
        yield from read_chunks(file, format, encoding, CHUNK_WORDS)
        return
    name = display_name(file)
    has_words = has_mentions = False
    for item in read_chunks(file, format, encoding, None):
        if isinstance(item, Chunk):
            document = item.document
            has_words |= bool(document.sentences)
            has_mentions |= bool(document.entities)
            if has_words and document.source and document.source.format is Format.TEXT:
                raise InputError(name, None, "plain text has no mentions to cluster; leave out --gold-mentions")
        yield item
    if has_words and not has_mentions:
        logger.warning("%s: no mention is marked, so none is clustered; leave out --gold-mentions to find them", name)


def texts_of(items: Iterable[object], gold_mentions: bool) -> Iterator[tuple[str, Text]]:
    """The texts of the chunks among `items`. What is unread when the next text is taken stays readable."""
    namer = Namer()
    chunks = (item for item in items if isinstance(item, Chunk))
    for first in chunks:
        own = _through_last(first, chunks)
        unread: Backlog[Chunk] = Backlog()
        mentions = [mention for entity in first.document.entities for mention in entity.mentions]
        # In the file's order, they would give away their entities.
        mentions.sort(key=lambda mention: (mention.span.start, -mention.span.end, mention.parts))
        yield namer.named(first).key, Text(_sentences(chain(own, unread.drain())), mentions if gold_mentions else None)
        for chunk in own:
            unread.put(chunk)


def _through_last(chunk: Chunk, following: Iterator[Chunk]) -> Iterator[Chunk]:
    yield chunk
    while not chunk.last:
        yield (chunk := next(following))


def _sentences(chunks: Iterable[Chunk]) -> Iterator[Sentence]:
    for chunk in chunks:
        yield from chunk.document.sentences
