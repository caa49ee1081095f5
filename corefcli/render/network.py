"""How often each two characters share a paragraph, and speak to each other."""

from bisect import bisect_right
from collections import Counter
from itertools import accumulate, combinations

from corefcli.chunks import Chunk
from corefcli.document import EntityTable

_ANSWER_WORDS = 60  # between two quotations, up to which the second answers the first
_LONGEST_PARAGRAPH = 500  # words

Pair = tuple[str, str]  # of entities' ids


class CharacterNetwork:
    """For the chunks of one document. Where it marks no paragraphs, each sentence counts as one."""

    def __init__(self, characters: set[str]) -> None:
        self.paragraphs: Counter[Pair] = Counter()
        self.exchanges: Counter[Pair] = Counter()
        self._characters = characters
        self._present: set[str] = set()
        self._length = 0
        self._has_paragraphs = False
        self._last_speaker: str | None = None
        self._last_end = 0  # of the last quotation, counted from the next chunk's first word

    def add(self, chunk: Chunk) -> None:
        document = chunk.document
        self._has_paragraphs |= bool(document.layout) or any(each.opens_paragraph for each in document.sentences)
        ends = list(accumulate(len(sentence.words) for sentence in document.sentences))
        present: list[set[str]] = [set() for _ in ends]
        places = [(mention.span.start, entity.id) for entity in document.entities for mention in entity.mentions]
        for start, id in (*places, *((span.start, speaker) for span, speaker, *_ in document.quotations or ())):
            if id in self._characters:
                present[bisect_right(ends, start)].add(id)
        for sentence, own in zip(document.sentences, present, strict=True):
            if sentence.opens_paragraph or not self._has_paragraphs or self._length > _LONGEST_PARAGRAPH:
                self._end_paragraph()
            self._present |= own
            self._length += len(sentence.words)
        if chunk.last:
            self._end_paragraph()
        for span, speaker, *_ in document.quotations or ():
            pair = sorted(id for id in {speaker, self._last_speaker} if id and id in self._characters)
            if len(pair) == 2 and span.start - self._last_end <= _ANSWER_WORDS:
                self.exchanges[pair[0], pair[1]] += 1
            self._last_speaker, self._last_end = speaker, span.end
        self._last_end -= document.word_count

    def pairs(self) -> list[Pair]:
        """The closest first."""
        return sorted(self.paragraphs | self.exchanges, key=lambda pair: -self.paragraphs[pair] - self.exchanges[pair])

    def _end_paragraph(self) -> None:
        self.paragraphs.update(combinations(sorted(self._present), 2))
        self._present, self._length = set(), 0


def people_of(table: EntityTable) -> set[str]:
    """The characters. Where a file gives no types, a name that "he" or "she" never stands for may be a place's."""
    characters = [row for row in table.values() if row.is_character]
    known = {row.id for row in characters if row.type or row.pronouns}
    return known if len(known) > 1 else {row.id for row in characters}
