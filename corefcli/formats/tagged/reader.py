"""Reading tagged text by itself: a document on each line, whose sentences have to be found again."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from corefcli.chunks import Chunk
from corefcli.document import Document, EmptyNode, Entity, Format, Mention, Sentence, Source, Span
from corefcli.errors import InputError
from corefcli.files.lines import BOM, whole_lines
from corefcli.formats.annotated.sentences import make_sentence
from corefcli.formats.format import ReadOptions
from corefcli.formats.splitting.boundaries import MAX_WORDS
from corefcli.formats.tagged.notations import ZERO, unmark
from corefcli.language.identification import SAMPLE_CHARACTERS

logger = logging.getLogger(__name__)

MAX_CHARACTERS = 5_000_000  # of one document

_STOPS, _CLOSERS = frozenset(".!?。！？"), frozenset("”’»)]」』")


def check_length(line: str, file: str, number: int) -> str:
    if len(line) > MAX_CHARACTERS:
        raise InputError(file, number, f"a document of more than {MAX_CHARACTERS:,} characters; split it")
    return line


def read_tagged(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk]:
    unpaired = []
    for number, line in enumerate(whole_lines(fragments), 1):
        words, marks = unmark(check_length(line, file, number).removeprefix(BOM))
        chains: dict[str, set[Span]] = defaultdict(set)
        for start, last, entity in marks:
            if start is None or last is None or last < start:
                unpaired.append(number)
            else:
                chains[entity].add(Span(start, last + 1))
        entities = (Entity(tuple(Mention((span,)) for span in sorted(own))) for own in sorted(chains.values(), key=min))
        sentences = tuple(_sentences(words, [span for own in chains.values() for span in own]))
        if words:
            document = Document("", sentences, source=Source(Format.TAGGED, file, number))
            document = replace(document, language=options.identify(" ".join(words[: SAMPLE_CHARACTERS // 4])))
            yield Chunk(document if options.size else document.with_entities(entities))
    if unpaired:
        logger.warning("%s:%d: left out %d brackets that have no partner", file, unpaired[0], len(unpaired))


def _sentences(words: list[str], spans: list[Span]) -> Iterator[Sentence]:
    """None ends within a mention."""
    changes = [0] * (len(words) + 1)
    for start, end in spans:
        changes[start + 1] += 1
        changes[end] -= 1
    starts, has_stopped, quotes = [0], False, 0
    for index, (word, depth) in enumerate(zip(words, accumulate(changes), strict=False)):
        goes_on = word in _STOPS or word in _CLOSERS or word.startswith(ZERO) or (word == '"' and quotes % 2)
        if (has_stopped or index - starts[-1] >= MAX_WORDS) and not goes_on and not depth:
            starts.append(index)
        has_stopped, quotes = word in _STOPS or (has_stopped and bool(goes_on)), quotes + (word == '"')
    for start, end in pairwise([*starts, len(words)]):
        forms, nodes, run = words[start:end], dict[int, EmptyNode](), 0
        for index, form in enumerate(forms):
            if run := (run + 1) * form.startswith(ZERO):
                parent = index - len(nodes)
                nodes[index] = EmptyNode(f"{parent}.{run}", ((str(parent), "dep" if parent else "root"),))
                forms[index] = form.removeprefix(ZERO) or "_"
        yield make_sentence(forms, empty_nodes=nodes)
