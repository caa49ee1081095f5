"""Reading plain text, sentence by sentence."""

from collections.abc import Iterable, Iterator
from itertools import chain

from corefcli.config import Conventions
from corefcli.document import Document, Format, Sentence
from corefcli.formats.chunks import Chunk
from corefcli.formats.lines import BOM
from corefcli.formats.text.boundaries import parts_paragraphs, split_sentences
from corefcli.formats.text.syntax import TextSource
from corefcli.formats.text.words import Word, split_words


def read_text(fragments: Iterable[str], file: str, size: int | None, conventions: Conventions) -> Iterator[Chunk]:
    fragments = iter(fragments)
    opening = next(fragments, "").removeprefix(BOM)
    sentences: list[Sentence] = []
    words: list[Word] = []
    following = Word("", 0, "")
    first = True

    def chunk(last: bool) -> Chunk:
        spaces = [word.before if word.text or word.before else None for word in [*words, following]]
        before = (words[0] if words else following).before if first else ""
        source = TextSource(Format.TEXT, file, 1, tuple(word.start for word in words), tuple(spaces[1:]), before)
        return Chunk(Document("", tuple(sentences), source=source), first, last)

    for sentence, following in split_sentences(split_words(chain([opening], fragments), conventions)):
        sentences.append(
            Sentence(tuple(word.text for word in sentence), opens_paragraph=parts_paragraphs(sentence[0].before))
        )
        words += sentence
        if size and len(words) >= size and following.text:
            yield chunk(last=False)
            sentences, words, first = [], [], False
    yield chunk(last=True)
