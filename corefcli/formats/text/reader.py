"""Reading plain text, sentence by sentence."""

from collections.abc import Iterable, Iterator
from itertools import chain

from corefcli.chunks import Chunk
from corefcli.document import Document, Format, Layout, Sentence, Source
from corefcli.files.lines import BOM
from corefcli.formats.format import ReadOptions
from corefcli.formats.text.boundaries import Paragraphs, split_sentences
from corefcli.formats.text.turns import mark_turns
from corefcli.formats.text.words import Token, split_words


def read_text(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk]:
    fragments = iter(fragments)
    opening = next(fragments, "").removeprefix(BOM)
    sentences: list[Sentence] = []
    words: list[Token] = []
    following = Token("", 0, "")
    first = True

    def chunk(last: bool) -> Chunk:
        spaces = [word.before if word.text or word.before else None for word in [*words, following]]
        before = (words[0] if words else following).before if first else ""
        layout = Layout(tuple(word.start for word in words), tuple(spaces[1:]), before)
        return Chunk(Document("", tuple(sentences), source=Source(Format.TEXT, file, 1), layout=layout), first, last)

    tokens, paragraphs = mark_turns(split_words(chain([opening], fragments), options.conventions)), Paragraphs()
    for sentence, following in split_sentences(tokens):
        speakers = tuple(word.speaker for word in sentence) if sentence[0].speaker else None
        opens_paragraph = paragraphs.opened_by(sentence)
        sentences.append(Sentence(tuple(word.text for word in sentence), speakers, opens_paragraph=opens_paragraph))
        words += sentence
        if options.size and len(words) >= options.size and following.text:
            yield chunk(last=False)
            sentences, words, first = [], [], False
    yield chunk(last=True)
