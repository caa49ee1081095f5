"""How often each character is mentioned in each chapter, and how many words they speak there."""

from collections import Counter

from corefcli.chunks import Chunk


class ChapterCounts:
    """For the chunks of one document. Chapter 0 is what comes before the first heading."""

    def __init__(self, characters: set[str]) -> None:
        self.titles: list[str | None] = [None]
        self.mentions: Counter[tuple[int, str]] = Counter()
        self.spoken: Counter[tuple[int, str]] = Counter()
        self._characters = characters
        self._open: list[tuple[int, int, str]] = []  # quotations, counted from the next chunk's first word

    def add(self, chunk: Chunk) -> None:
        document, chapters, is_word = chunk.document, list[int](), list[bool]()
        for sentence in document.sentences:
            self.titles += [sentence.chapter] * bool(sentence.chapter)
            chapters += [len(self.titles) - 1] * len(sentence.words)
            is_word += (word[:1].isalnum() and word[-2:-1] not in ("'", "’") for word in sentence.words)
        for entity in (each for each in document.entities if each.id in self._characters):
            self.mentions.update((chapters[mention.span.start], entity.id) for mention in entity.mentions)
        quotations = ((*span, id) for span, id, *_ in document.quotations or () if id and id in self._characters)
        spans, size = [*self._open, *quotations], len(chapters)
        for start, end, id in spans:
            self.spoken[chapters[start], id] += sum(is_word[start:end])
        self._open = [(0, end - size, id) for _, end, id in spans if end > size]
