"""Reading documents as a resolver takes them: sentence by sentence, without their entities."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from corefcli.document import Format, Sentence, Text
from corefcli.errors import InputError
from corefcli.formats.backlog import Backlog
from corefcli.formats.chunks import Chunk, Gap, Namer
from corefcli.formats.conventions import ConventionsOf, default_conventions
from corefcli.formats.lines import check_encoding, display_name
from corefcli.formats.reading import inputs_in, is_folder, read_chunks

logger = logging.getLogger(__name__)

CHUNK_WORDS = 1000


def read_texts(
    path: Path,
    *,
    format: Format | None = None,
    encoding: str = "utf-8",
    gold_mentions: bool = False,
    conventions: ConventionsOf = default_conventions,
) -> Iterator[tuple[str, Text]]:
    """Each document's key and its text, which is read as its sentences are asked for. The input may be plain text."""
    check_encoding(encoding)
    files = inputs_in(path, format) if is_folder(path) else [path]
    items = (item for file in files for item in read_for_resolver(file, format, encoding, gold_mentions, conventions))
    return texts_of(items, gold_mentions, conventions)


def read_for_resolver(
    file: Path, format: Format | None, encoding: str, gold_mentions: bool, conventions: ConventionsOf
) -> Iterator[Chunk | Gap]:
    """Gold mentions are wanted before the first sentence, so with them each document is read whole."""
    name = display_name(file)
    if not gold_mentions:
        yield from read_chunks(file, format, encoding, CHUNK_WORDS, conventions=conventions(name))
        return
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


def texts_of(items: Iterable[object], gold_mentions: bool, conventions: ConventionsOf) -> Iterator[tuple[str, Text]]:
    """The texts of the chunks among `items`. What is unread when the next text is taken stays readable."""
    namer = Namer()
    chunks = (item for item in items if isinstance(item, Chunk))
    for first in chunks:
        own = _through_last(first, chunks)
        unread: Backlog[Chunk] = Backlog()
        sentences, source = _sentences(unread, own), first.document.source
        if gold_mentions:  # all of which are kept, even by a model that writes no singletons
            mentions = [mention for entity in first.document.entities for mention in entity.mentions]
            # In the file's order, they would give away their entities.
            mentions.sort(key=lambda mention: (mention.span.start, -mention.span.end, mention.parts))
            text = Text(sentences, mentions)
        else:
            followed = conventions(source.file if source else "")
            may_have_nodes = source is not None and source.format is Format.COREFUD
            zeros = followed.zeros and not (may_have_nodes and _read_to_an_empty_node(own, unread))
            text = Text(sentences, None, followed.singletons, zeros)
        yield namer.named(first).key, text
        for chunk in own:
            unread.put(chunk)


def _through_last(chunk: Chunk, following: Iterator[Chunk]) -> Iterator[Chunk]:
    yield chunk
    while not chunk.last:
        yield (chunk := next(following))


def _read_to_an_empty_node(chunks: Iterator[Chunk], unread: Backlog[Chunk]) -> bool:
    for chunk in chunks:
        unread.put(chunk)
        if any(sentence.empty_nodes for sentence in chunk.document.sentences):
            return True
    return False


def _sentences(unread: Backlog[Chunk], chunks: Iterator[Chunk]) -> Iterator[Sentence]:
    while chunk := next(unread.drain(), None) or next(chunks, None):
        yield from chunk.document.sentences
