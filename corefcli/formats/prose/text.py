"""Reading plain text, sentence by sentence."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from corefcli.chunks import Chunk
from corefcli.document import Document, Format, Layout, Sentence, Source
from corefcli.files.lines import whole_lines, without_bom
from corefcli.formats.format import ReadOptions
from corefcli.formats.splitting.blocks import Block, split_blocks
from corefcli.formats.splitting.books import blocks_of_book
from corefcli.formats.splitting.boundaries import Paragraphs, split_sentences
from corefcli.formats.splitting.turns import mark_turns
from corefcli.formats.splitting.words import Token


def read_text(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk]:
    blocks = blocks_of_book(whole_lines(without_bom(fragments)), options.language)
    return read_blocks(blocks, Document("", (), source=Source(Format.TEXT, file, 1)), options)


def read_blocks(blocks: Iterable[Block], shell: Document, options: ReadOptions) -> Iterator[Chunk]:
    """One document, which is `shell` with these words."""
    sentences: list[Sentence] = []
    words: list[Token] = []
    following = Token("", 0, "")
    first = True

    def chunk(last: bool) -> Chunk:
        spaces = [word.before if word.text or word.before else None for word in [*words, following]]
        before = (words[0] if words else following).before if first else ""
        layout = Layout(tuple(word.start for word in words), tuple(spaces[1:]), before)
        return Chunk(replace(shell, sentences=tuple(sentences), layout=layout, language=options.language), first, last)

    tokens, paragraphs = mark_turns(split_blocks(blocks, options), options.language), Paragraphs()
    for sentence, following in split_sentences(tokens):
        speakers = tuple(word.speaker for word in sentence) if sentence[0].speaker else None
        opens, chapter = paragraphs.opened_by(sentence), sentence[0].chapter
        sentences.append(
            Sentence(tuple(word.text for word in sentence), speakers, opens_paragraph=opens, chapter=chapter)
        )
        words += sentence
        if options.size and len(words) >= options.size and following.text:
            yield chunk(last=False)
            sentences, words, first = [], [], False
    yield chunk(last=True)
