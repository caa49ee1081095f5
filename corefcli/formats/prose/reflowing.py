"""From the lines of printed pages back to paragraphs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import mode
from typing import NamedTuple

from corefcli.document import Place
from corefcli.formats.prose.asides import MARGINS, NOTES, Asides
from corefcli.formats.splitting.blocks import Block, title_of

_LARGER, _SMALLER = 1.12, 0.9  # than the body's type
_WIDER = 1.2  # than the usual step from line to line
_LONGEST_HEADING = 200
_PAGE_NUMBER = re.compile(r"\W*+(\w{1,8}\.? )?(\d{1,4}|[ivxlc]{1,7})( ?(/|\w{1,4}) ?\d{1,4})?\W*+")
_ITEM = re.compile(r"[•◦▪‣\uf0b7]|\(?(\d{1,2}|[a-z])[.)] ")
_ENDED = re.compile(r"[.!?:…。！？][\W]*+$")
_CUT_WORD = re.compile(r"\b([^\W\d]++)[-\u00ad‐]$")
_WORD = re.compile(r"\w++(?:-\w++)*+")


class Line(NamedTuple):
    text: str
    page: int
    left: float
    right: float
    base: float  # which falls down the page
    size: float


def reflow(pages: Sequence[list[Line]], asides: Asides) -> list[Block]:
    """A block for each part of a paragraph that is on one page."""
    body = _commonest_size([line for page in pages for line in page])
    lines = [line for page in _without_margins(pages, body, asides) for line in _without_notes(page, body, asides)]
    blocks, hyphens, page = [], _Hyphens(lines), 0
    for paragraph in _Typography(lines, body).paragraphs():
        texts = [hyphens.joining(line.text, after.text) for line, after in pairwise(paragraph)]
        texts.append(paragraph[-1].text + "\n\n")
        is_heading = paragraph[0].size > _LARGER * body and sum(map(len, texts)) < _LONGEST_HEADING
        chapter, opens = title_of("".join(texts)) if is_heading else None, True
        for number, own in groupby(zip(paragraph, texts, strict=True), lambda each: each[0].page):
            place, page = None if number == page else Place("page", number), number
            blocks.append(Block("".join(text for _, text in own), True, opens, chapter, place=place))
            chapter, opens = None, False
    return blocks


def _commonest_size(lines: Sequence[Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=1)


def _without_margins(pages: Sequence[list[Line]], body: float, asides: Asides) -> Iterator[list[Line]]:
    """A margin is a height at the edge of the pages at which most lines repeat one another, or are numbers."""
    edges: dict[int, list[Line]] = defaultdict(list)
    counts = Counter(round(line.base) for page in pages for line in page)
    for page in pages:
        heights = sorted({round(line.base) for line in page})
        for line in page:
            if round(line.base) in (*heights[:2], *heights[-2:]) and line.size <= _LARGER * body:
                edges[round(line.base)].append(line)
    margins = set()
    for height, lines in edges.items():
        wordings = Counter(_wording(line) for line in lines)
        running = sum(wordings[_wording(each)] > 1 or _is_page_number(each, len(pages)) for each in lines)
        if 2 * running > counts[height] and 4 * running >= len(pages):
            margins.add(height)
    for page in pages:
        kept = [line for line in page if round(line.base) not in margins] or page * (len(pages) < 3)
        asides.add(MARGINS, " ".join(line.text for line in page if line not in kept) if len(kept) < len(page) else "")
        yield kept


def _wording(line: Line) -> tuple[str, bool]:
    return re.sub(r"\d+", "0", line.text), line.text.isdigit()


def _is_page_number(line: Line, pages: int) -> bool:
    """With a word before it, it could be a heading."""
    found = _PAGE_NUMBER.fullmatch(line.text)
    return bool(found and (not found[1] or found[3]) and (pages > 2 or found[2] == str(line.page)))


def _without_notes(page: list[Line], body: float, asides: Asides) -> list[Line]:
    small = len(page)
    while small and page[small - 1].size < _SMALLER * body:
        small -= 1
    first = next((n for n in range(small, len(page)) if re.match(r"[\d*†]", page[n].text)), len(page))
    if not small or first - small > 3:
        return page
    asides.add(NOTES, " ".join(line.text for line in page[first:]))
    return page[:first]


class _Typography:
    """A paragraph ends at a gap, an indent, a change of type, or a line on which the next word would have fitted."""

    def __init__(self, lines: Sequence[Line], body: float) -> None:
        self._lines, self._body = lines, body
        running = [(a, b) for a, b in pairwise(lines) if b.text[0].islower() and a.page == b.page and a.base > b.base]
        self._step = mode([round((a.base - b.base) / b.size, 1) for a, b in running] or [1.2])
        ends: dict[int, list[float]] = defaultdict(list)
        for line in lines:
            for near in range(-3, 4):
                ends[self._column(line) + near].append(line.right)
        self._right = {column: sorted(own)[len(own) * 19 // 20] for column, own in ends.items()}
        self._left: dict[int, float] = {}
        for line in lines:
            self._left[line.page] = min(line.left, self._left.get(line.page, line.left))

    def _column(self, line: Line) -> int:
        """Facing pages have different margins."""
        return round(line.left / self._body) + 100_000 * (line.page % 2 and self._lines[-1].page > 6)

    def paragraphs(self) -> Iterator[list[Line]]:
        own: list[Line] = []
        for line in self._lines:
            if own and self._parts(own, line):
                yield own
                own = []
            own.append(line)
        yield from [own] if own else ()

    def _parts(self, paragraph: Sequence[Line], after: Line) -> bool:
        line = paragraph[-1]
        follows, drop = line.page == after.page and after.base < line.base + line.size, line.base - after.base
        if follows and drop < line.size / 2:  # the same line, in two pieces
            return False
        if not _SMALLER < line.size / after.size < 1 / _SMALLER:
            return not (len(line.text) == 1 and line.text.isalpha() and after.text[0].islower())  # a drop cap
        if follows and drop > _WIDER * self._step * line.size:
            return True
        if line.size > _LARGER * self._body:
            return not follows
        if after.text[0].islower() and not _ITEM.match(after.text):
            return False
        has_ended, room = _ENDED.search(line.text), self._right[self._column(line)] - line.right
        is_first = len(paragraph) == 1
        indent = after.left - (line.left if follows and not is_first else self._left[after.page])
        is_indented = line.size / 2 < indent < 6 * line.size and not (is_first and _ITEM.match(line.text))
        if (is_indented and (has_ended or room > line.size)) or (line.text[-1] in '"”»' and after.text[0] in '"“«'):
            return True
        word = (after.right - after.left) * (len(after.text.split()[0]) + 1) / len(after.text)
        return room > (1.15 * word + line.size / 3 if has_ended else 1.5 * word + 4 * line.size)


class _Hyphens:
    """Whether a hyphen at a line's end is the word's own, by how the text spells it elsewhere."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._words = Counter(word for line in lines for word in _WORD.findall(line.text.lower()))
        cuts = [halves for a, b in pairwise(lines) if (halves := self._halves(a.text, b.text))]
        self._words.subtract(half for halves in cuts for half in halves)
        compounds = sum(count for word, count in self._words.items() if "-" in word)
        mended = sum(self._words[first + second] > 0 for first, second in cuts)
        self._is_hyphenated = 3 * mended > len(cuts) or len(cuts) > 1 + compounds / 2

    @staticmethod
    def _halves(line: str, after: str) -> tuple[str, str] | None:
        first, second = _CUT_WORD.search(line[-100:]), _WORD.match(after)
        return (first[1].lower(), second[0].lower()) if first and second else None

    def joining(self, line: str, after: str) -> str:
        """The line, with what stands between it and the next."""
        if not (halves := self._halves(line, after)):
            return line + " " * (not re.search(r"\S(—|--)$|[\u3000-\u9fff]$", line[-3:]))
        first, second = halves
        joined, apart = self._words[first + second], self._words[f"{first}-{second}"]
        if line[-1] == "\u00ad" or (self._is_hyphenated and joined > max(apart, 0)):
            return line[:-1]
        are_words = all(self._words[half] > 0 and len(half) > 2 for half in halves)
        is_own = apart > 0 or are_words or not self._is_hyphenated or (line[-2].islower() and not after[0].islower())
        return line if is_own else line[:-1]
