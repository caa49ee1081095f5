"""Finding the chapters of a plain text, and Project Gutenberg's header and licence around it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice

from corefcli.formats.splitting.blocks import Block, title_of
from corefcli.language import Language

_HEADER_LINES = 1000
_START = re.compile(r"\W*START OF (THE|THIS) PROJECT GUTENBERG|\*END\*? ?THE SMALL PRINT", re.IGNORECASE)
_END = re.compile(r"(\s*\*\*\*)?\W*END OF (THE |THIS )?PROJECT GUTENBERG", re.IGNORECASE)
_LICENCE_END = re.compile(r"newsletter to hear about new eBooks")
_CREDITS = re.compile(
    r"\s*((This )?e-?(text|book) (was )?)?(Produced|Prepared|Transcribed|Scanned|Typed) (by|from)\b|\s*Credits:", re.I
)
_NUMBERED = re.compile(r"(\w+ )?([IVXLC]+|\d+)\W*")

_LONGEST_HEADING = 100
_SMALL = "a-zà-ÿа-я"
_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"


def without_boilerplate(blocks: Iterable[Block]) -> Iterator[Block]:
    """Each block is a line or a paragraph. Several books may follow one another."""
    blocks = iter(blocks)
    while opening := list(islice(blocks, _HEADER_LINES)):
        start = _story_start(opening)
        yield from (Block(block.text, prose=False) for block in opening[:start])
        blocks, has_ended = chain(opening[start:], blocks), False
        for block in blocks:
            if has_ended and _START.match(block.text):
                blocks = chain([block], blocks)
                break
            has_ended = has_ended or bool((found := _END.match(block.text)) and (start or found[1]))
            yield Block(block.text, prose=False) if has_ended else block
            if has_ended and _LICENCE_END.search(block.text):
                break


def _story_start(lines: list[Block]) -> int:
    """After the marker, which may be wrapped, and the producers' credits. 0 if there is no marker."""
    start = next((number for number, line in enumerate(lines, 1) if _START.match(line.text)), 0)
    if start and lines[start - 1].text.count("***") == 1:
        start += next((n for n, line in enumerate(lines[start : start + 3], 1) if line.text.strip().endswith("***")), 0)
    first = next((number for number in range(start, len(lines)) if lines[number].text.strip()), start)
    if start and first < len(lines) and _CREDITS.match(lines[first].text):
        for number, line in enumerate(lines[first : first + 8], first + 1):
            if line.text.isspace() or line.text.endswith("\n\n"):
                return number
    return start


def with_subtitles(blocks: Iterable[Block]) -> Iterator[Block]:
    """A heading that is only a number, and the heading right after it, are one chapter's."""
    held: Block | None = None
    for block in blocks:
        if held and block.chapter and not _NUMBERED.fullmatch(block.chapter):
            held, block = (
                held._replace(chapter=title_of(f"{held.chapter} {block.chapter}")),
                block._replace(chapter=None),
            )
        yield from [held] if held else ()
        held = block if block.chapter and _NUMBERED.fullmatch(block.chapter) else None
        yield from () if held else [block]
    yield from [held] if held else ()


def with_chapters(lines: Iterable[Block], language: Language) -> Iterator[Block]:
    held: list[str] = []  # the beginning of a paragraph, while it may still be a heading
    in_paragraph = False
    for line in lines:
        if not line.prose or line.text.isspace():
            yield from (_block_of(held, language), line)
            held, in_paragraph = [], False
        elif in_paragraph or len(held) == 2 or len(line.text) > _LONGEST_HEADING:
            yield Block("".join(held) + line.text)
            held, in_paragraph = [], True
        else:
            held.append(line.text)
    yield _block_of(held, language)


def with_plain_headings(blocks: Iterable[Block], language: Language) -> Iterator[Block]:
    """For paragraphs, among which the headings have no style of their own."""
    for block in blocks:
        is_whole = block.opens_paragraph and block.text.endswith("\n\n") and len(block.text) <= _LONGEST_HEADING
        found = _block_of(block.text.strip().splitlines(), language).chapter if is_whole else None
        yield block._replace(chapter=title_of(block.text)) if found else block


def _block_of(lines: list[str], language: Language) -> Block:
    """A heading is a paragraph of its own, with its title on the same line or the next. Two are a list of contents."""
    found = [bool(_heading(language).fullmatch(line.strip())) for line in lines]
    text = "".join(lines)
    return Block(text, chapter=title_of(text) if found in ([True], [True, False]) else None)


@cache
def _heading(language: Language) -> re.Pattern[str]:
    lists = language.chapters, language.numbers, language.sections
    chapter, number, section = (f"(?i:{'|'.join(own) or '(?!)'})" for own in lists)
    numbered = rf"{chapter} +(?:\d+|{_ROMAN}|{number})" + f"|{number} +{chapter}" * language.free_headings
    titled = r"(?:\.? +[A-Z][^a-z]+" + rf"|\. +[^{_SMALL}].*[^.!?,;:]" * language.free_headings + ")"
    return re.compile(
        rf"(?![{_SMALL}])(?:(?:{numbered})(?:\W+[^{_SMALL}\s].*|\W*)|{section}\.?)"
        rf"|(?:{_ROMAN}|\d{{1,3}})\.?|{_ROMAN}{titled}"
    )
