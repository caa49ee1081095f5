"""Reading plain text, sentence by sentence."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from corefcli.chunks import Chunk
from corefcli.document import Document, Format, Layout, Sentence, Source
from corefcli.files.lines import whole_lines, without_bom
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.asides import Asides
from corefcli.formats.splitting.blocks import Block, split_blocks
from corefcli.formats.splitting.books import with_chapters, with_plain_headings, with_subtitles, without_boilerplate
from corefcli.formats.splitting.boundaries import Paragraphs, split_sentences
from corefcli.formats.splitting.turns import mark_turns
from corefcli.formats.splitting.words import Token
from corefcli.language import Language
from corefcli.language.identification import SAMPLE_CHARACTERS

Headings = Callable[[Iterable[Block], Language], Iterator[Block]]


def read_text(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk]:
    lines = without_boilerplate(map(Block, whole_lines(without_bom(fragments))))
    return read_blocks(lines, Document("", (), source=Source(Format.TEXT, file, 1)), options, with_chapters)


def read_paragraphs(blocks: Sequence[Block], asides: Asides, source: Source, options: ReadOptions) -> Iterator[Chunk]:
    """For a file that is held whole. If none of its headings has a style of its own, their wording shows them."""
    headings = None if any(block.chapter for block in blocks) else with_plain_headings
    story = asides.reported(with_subtitles(without_boilerplate(blocks)), source.file)
    return read_blocks(story, Document("", (), source=source), options, headings)


def read_blocks(
    blocks: Iterable[Block], shell: Document, options: ReadOptions, headings: Headings | None = None
) -> Iterator[Chunk]:
    """One document, which is `shell` with these words. `headings` finds chapters that the file does not mark."""
    blocks, opening, size = iter(blocks), list[Block](), 0
    while size < SAMPLE_CHARACTERS and (block := next(blocks, None)):
        opening.append(block)
        size += len(block.text) if block.prose else 1
    language = options.identify("".join(block.text[:SAMPLE_CHARACTERS] for block in opening if block.prose))
    blocks = headings(chain(opening, blocks), language) if headings else chain(opening, blocks)
    sentences: list[Sentence] = []
    words: list[Token] = []
    following = Token("", 0, "")
    first = True

    def chunk(last: bool) -> Chunk:
        spaces = [word.before if word.text or word.before else None for word in [*words, following]]
        before = (words[0] if words else following).before if first else ""
        layout = Layout(tuple(word.start for word in words), tuple(spaces[1:]), before)
        return Chunk(replace(shell, sentences=tuple(sentences), layout=layout, language=language), first, last)

    tokens, paragraphs = mark_turns(split_blocks(blocks, language, options.abbreviations), language), Paragraphs()
    for sentence, following in split_sentences(tokens, language):
        speakers = tuple(word.speaker for word in sentence) if sentence[0].speaker else None
        opens, chapter = paragraphs.opened_by(sentence), sentence[0].chapter
        escapes = {index: word.spelling for index, word in enumerate(sentence) if word.spelling}
        own = tuple(word.text for word in sentence)
        places = {index: word.place for index, word in enumerate(sentence) if word.place}
        sentences.append(Sentence(own, speakers, {}, escapes, None, opens, chapter, places))
        words += sentence
        if options.size and len(words) >= options.size and following.text:
            yield chunk(last=False)
            sentences, words, first = [], [], False
    yield chunk(last=True)
