"""Which words stand in a quotation, and in which turn of a dialogue."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from corefcli.language import Language
from corefcli.language.names import is_proper_name

_CLOSERS = {
    **dict.fromkeys(["“", "``", '"', "„", "“‘"], ("”", "''", '"', "“", "’”")),
    **dict.fromkeys(["‘", "`", "'"], ("’", "'")),
    "«": ("»",),
    "»": ("«", "»"),
    "”": ("”",),
    "「": ("」",),
    "『": ("』",),
}
_REVERSED = {"”": ("“", "„"), "»": ("«",), "«": ("»",)}  # a mark closes in a text where one of these has opened
_STRAIGHT = ('"', "'")
_SINGLE = ("'", "‘", "’", "`")
_PAUSES = frozenset([*",!?…", "..."])
_STOPS = _PAUSES | {*".;:", "..", "...."}
_MARKS = _PAUSES.union(_CLOSERS, *_CLOSERS.values())
_YEAR = re.compile(r"\d\ds?")  # '90s
_LOOK_AHEAD = 200  # words
_TAG_WORDS = 3  # within which a speech tag has its verb


class Quoting(NamedTuple):
    inside: bool  # true from the first word or mark up to, but not including, the closing mark
    turn: int  # how many turns have begun
    opens: bool = False  # whether a quotation begins with this word
    closes: bool = False  # whether this is its closing mark. One that a dash opened may have none


class QuoteTracker:
    """Follows the outermost quotation through a document.

    Books leave quotations open (before a new paragraph, or by misprint), and single marks are apostrophes too. So a
    mark's place in its sentence counts for more than whether it is an odd or even one, and no quotation outlasts its
    paragraph. A dash opens one too, which lasts to the end of the sentence where paragraphs are not known. A speech tag
    within it pauses it.
    """

    def __init__(self, language: Language) -> None:
        self._language = language
        self._opener: str | None = None
        self._paused: str | None = None  # the opener of a quotation that may go on after its tag
        self._paused_by_dash = self._has_paragraphs = False
        self._used: set[str] = set()
        self._ending: Sequence[str] = ()  # of the sentence before
        self._turn = 0

    def read(self, words: Sequence[str], opens_paragraph: bool = False) -> list[Quoting]:
        """Take the next sentence."""
        dashes = self._language.dashes
        self._has_paragraphs |= opens_paragraph
        may_open_line = opens_paragraph or not self._has_paragraphs
        goes_on = next((word for word in words[:2] if word not in dashes), "").islower()
        if opens_paragraph or (may_open_line and (self._opener or self._paused) in dashes and not goes_on):
            self._opener = self._paused = None
        result = []
        interrupted = False  # as in: "No," said she, "never." Both halves are one turn.
        opened_at = paused_at = plain = None
        for index, word in enumerate(words):
            if index and not self._paused and word not in _MARKS and word not in dashes:
                plain = plain or Quoting(self._opener is not None, self._turn)
                result.append(plain)
                continue
            opens = closes = False
            if self._paused:
                if opens := index - 1 != paused_at and self._resumes(words, index):
                    self._opener, self._paused = self._paused, None
                elif word in _CLOSERS.get(self._paused, ()):
                    self._paused = None
            elif self._opener is None or (index == 0 and word == self._opener and word not in dashes):
                if word in dashes:
                    opens = self._opens_line(words, index) and (may_open_line or index > 0)
                else:
                    opens = word in _CLOSERS and self._opens(words, index, opens_paragraph)
                if opens:
                    self._opener, opened_at = word, index
                    self._used.add(word)
                    self._turn += not interrupted
                elif word in _STRAIGHT and len(words) == 1:
                    self._opener = None
            elif self._opener in dashes and opened_at == index - 1 and word in _CLOSERS and self._opens(words, index):
                self._opener = word
                self._used.add(word)
            elif self._may_close(words, index) and self._closes(words, index, opened_at):
                self._opener, closes, interrupted = None, True, index > 0
            elif self._begins_tag(words, index):
                self._paused, self._opener, self._paused_by_dash = self._opener, None, word in dashes
                closes, paused_at = index > 0 and word not in dashes, index
            result.append(Quoting(self._opener is not None, self._turn, opens, closes))
            plain = None
        self._ending = words[-2:]
        return result

    def _opens_line(self, words: Sequence[str], index: int) -> bool:
        """Unlike an item of a list or a signature, a line of dialogue is a whole sentence."""
        if index and (words[index - 1] != ":" or self._language.strict_tags):
            return False
        following = "".join(words[index + 1 : index + 2])[:1]
        return (following.isupper() or following in tuple('¿¡«“„"….')) and not words[-1][-1:].isalnum()

    def _begins_tag(self, words: Sequence[str], index: int) -> bool:
        language, word = self._language, words[index]
        if self._opener not in language.dashes and not (language.spaced_marks and self._opener == "«"):
            return False
        following = words[index + 1 : index + 1 + _TAG_WORDS]
        if word in language.dashes:
            if index == 0 or words[index - 1] in _STOPS:
                return self._opener in language.dashes
            if word == "-":
                return not language.speech_verbs.isdisjoint(following[:1])
            return language.bare_tag_dashes or not language.speech_verbs.isdisjoint(following)
        if word in _PAUSES:
            return self._is_tag(following, after_comma=word == ",")
        return index == 0 and word.islower() and self._is_tag(words[:_TAG_WORDS], after_comma=False)

    def _is_tag(self, words: Sequence[str], after_comma: bool) -> bool:
        """Where "he" may stand before the verb, so may a name or "I"."""
        language = self._language
        for word in words:
            if word in language.speech_verbs:
                return True
            if word.replace("’", "'") not in language.before_verb and not (
                after_comma and language.strict_tags and word[:1].isupper() and not words[-1].isalpha()
            ):
                return False
        return False

    def _resumes(self, words: Sequence[str], index: int) -> bool:
        word, dashes = words[index], self._language.dashes
        if not self._paused_by_dash:
            return word[:1].isalnum() and (not index or words[index - 1] in (",", ";", ":"))
        if word == "-" and (index == 0 or words[index - 1] in _STOPS):
            return index + 1 < len(words)
        if word == "-" and not self._language.bare_tag_dashes:
            return False
        if word == "-" and not self._language.after_verb.isdisjoint(words[index + 1 : index + 2]):
            return words[index - 1] not in self._language.speech_verbs
        if word in dashes:
            return index + 1 < len(words) and words[index + 1] not in _STOPS
        before = [*self._ending, *words[max(index - 2, 0) : index]][-2:]  # —dijo Ana—. Ven
        return len(before) == 2 and before[0] in dashes and before[1] in _STOPS

    def _may_close(self, words: Sequence[str], index: int) -> bool:
        """In French, a run of lines with dashes may end with a mark."""
        if self._opener in _CLOSERS:
            return words[index] in _CLOSERS[self._opener]
        return words[index] == "»" and "«" not in words[:index]

    def _closes(self, words: Sequence[str], index: int, opened_at: int | None) -> bool:
        word = words[index]
        if word == "“":
            return self._opener == "„"
        if word not in _SINGLE or index in (0, len(words) - 1):
            return True
        before = words[index - 1].lower()
        if not before[-1:].isalnum():
            return not self._is_elision(words, index)
        if before in self._language.clipped or self._is_elision(words, index):
            return False
        if not before.endswith(("s", "in")):
            return True
        # This is an apostrophe (the boys' room, goin' home), unless it is the last chance to end a quoted phrase.
        if opened_at is None or _closes_later(words, index):
            return False
        is_embedded = opened_at > 0 and words[opened_at - 1][-1:].isalnum()
        return is_embedded or is_proper_name(words[opened_at + 1 : index])

    def _opens(self, words: Sequence[str], index: int, opens_paragraph: bool = False) -> bool:
        word = words[index]
        if not self._used.isdisjoint(_REVERSED.get(word, ())):  # but it may carry a speech on
            return word != "”" and index == 0 and (opens_paragraph or word in self._used)
        if word in (*_STRAIGHT, "”", "»") and index == len(words) - 1:
            return False
        if _is_inch_mark(words, index):
            return False
        if word == "”" and index and words[index - 1] not in _STOPS and word not in self._used:
            return False
        if word in _SINGLE and self._language.elision and index and words[index - 1][-1:].isalnum():
            return word == "‘"
        if word not in _SINGLE:
            return True
        if self._is_elision(words, index):
            return index == 0 and _closes_later(words, index)  # 'Tis true,' he said.
        if word != "'" or index == 0 or not (before := words[index - 1].lower())[-1:].isalnum():
            return True
        # After a word, a straight mark opens only a phrase that the same sentence closes.
        return before not in self._language.clipped and not before.endswith(("s", "in")) and "'" in words[index + 2 :]

    def _is_elision(self, words: Sequence[str], index: int) -> bool:
        return index + 1 < len(words) and bool(
            self._language.elided.fullmatch(words[index + 1]) or _YEAR.fullmatch(words[index + 1])
        )


def _is_inch_mark(words: Sequence[str], index: int) -> bool:
    """After a number, unless the sentence's next such mark follows something else and so can close a quotation."""
    if words[index] not in ('"', "”") or not index or not words[index - 1][-1:].isnumeric():
        return False
    later = next((n for n in range(index + 1, min(index + _LOOK_AHEAD, len(words))) if words[n] == words[index]), None)
    return (
        later is None
        or words[later - 1][-1:].isnumeric()
        or (words[later - 1] in (",", ":") and words[index + 1].islower())
    )


def _closes_later(words: Sequence[str], index: int) -> bool:
    """Whether a single mark follows punctuation soon, before any opens another quotation."""
    for later in range(index + 2, min(index + _LOOK_AHEAD, len(words))):
        if words[later] == "‘":
            break
        if words[later] in ("'", "’") and not words[later - 1][-1:].isalnum():
            return True
    return False


def quoted_spans(words: Iterable[tuple[Quoting, int]]) -> Iterator[tuple[int, int]]:
    """From each word's quoting and paragraph. The spans hold their marks, and end with a paragraph at the latest."""
    start, paragraph, position = None, 0, -1
    for position, (quoting, own) in enumerate(words):
        is_cut_off = quoting.opens or own != paragraph
        if start is not None and (is_cut_off or not quoting.inside):
            yield start, position + (quoting.closes and not is_cut_off)
            start = None
        start, paragraph = position if quoting.opens else start, own
    if start is not None:
        yield start, position + 1
