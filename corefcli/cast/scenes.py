"""Cutting a document into scenes, and each scene's quotations into turns with what the text shows of their speakers."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from corefcli.document import ALIVE, Decision, Link, Quotation, Sentence, Span
from corefcli.language import Language
from corefcli.language.names import parse_name, without_epithet
from corefcli.language.quotations import QuoteTracker

_SCENE_WORDS = 3000  # from which on a scene ends at the next pause in the talk
_PAUSE_WORDS = 120
_LONGEST_SCENE = 12_000
_TAG_REACH = 8  # words between a quotation and the one who says it
_BEFORE_ADDRESS = frozenset([*",;!?.“\"‘'—«»„–¡", "--", "``"])
_ADDRESS_WORDS = 4
_AFTER_ADDRESS = frozenset([*",.;!?—–", "--"])


@dataclass
class Turn:
    """One speaker's quotations in one paragraph, or a speech of several. Numbers are indices into the scene's lists."""

    quotations: list[int]
    inner: list[int] = field(default_factory=list)
    tags: list[int] = field(default_factory=list)  # "Go," said [Ann].
    actors: list[int] = field(default_factory=list)  # "Go." [Ann] turned away.
    addressed: list[int] = field(default_factory=list)  # "Go, [Tom]!"
    hailed: list[int] = field(default_factory=list)  # "Go, [my dear]!"
    pause: int = 0  # words of narration in paragraphs of their own since the turn before


class Scene:
    def __init__(self, offset: int, language: Language) -> None:
        self.offset, self.language = offset, language
        self.words: list[str] = []
        self.links: list[Link] = []
        self.quotations: list[Quotation] = []
        self._sentence_starts: list[int] = []
        self._paragraphs: list[int] = []  # by word

    def add(self, sentence: Sentence) -> None:
        self._sentence_starts.append(len(self.words))
        self.words += sentence.words
        self._paragraphs += [(self._paragraphs or [0])[-1] + sentence.opens_paragraph] * len(sentence.words)

    def span(self, item: Decision) -> Span:
        start, end = item.span
        return Span(start - self.offset, min(end - self.offset, len(self.words)))

    def turns(self) -> list[Turn]:
        self._starts = [link.span.start - self.offset for link in self.links]
        self._quoted = [False] * len(self.words)
        spans = list(map(self.span, self.quotations))
        for start, end in spans:
            self._quoted[start:end] = [True] * (end - start)
        turns: list[Turn] = []
        for index, span in ((index, span) for index, span in enumerate(spans) if self._is_speech(*span)):
            tags, before = self._tags(span), spans[turns[-1].quotations[-1]] if turns else None
            if before and self._same_turn(before, span, turns[-1].tags, tags):
                turns[-1].quotations.append(index)
            else:
                turns.append(Turn([index], pause=self._pause(before, span.start)))
            turn = turns[-1]
            turn.tags += [tag for tag in tags if tag not in turn.tags]
            turn.actors += self._actors(span)
            turn.inner += (inner := self._mentions(*span))
            for address in filter(self._is_address, inner):
                (turn.addressed if self.is_named(address) else turn.hailed).append(address)
        return turns

    def narrated(self) -> list[int]:
        return [index for index, start in enumerate(self._starts) if not self._quoted[start]]

    def next_actors(self, turn: Turn) -> list[int]:
        """Who opens the paragraph after the turn's, if that is all narration."""
        own = self._paragraphs[self.span(self.quotations[turn.quotations[-1]]).start]
        start, end = (bisect_left(self._paragraphs, own + step) for step in (1, 2))
        subject = self._subject(self._narration(start, 1)) if start < end and not any(self._quoted[start:end]) else None
        return [] if subject is None else [subject]

    def hearers(self, turn: Turn) -> list[int]:
        """The next person after the speaker in a tag, as in: she said to [Tom]."""
        words = self._narration(self.span(self.links[turn.tags[0]]).end, 1)[:_TAG_REACH] if turn.tags else range(0)
        return [index for index in self._mentions(words.start, words.stop) if self.links[index].type in ALIVE][:1]

    def spoken_of(self, turn: Turn) -> list[int]:
        others = (index for index in turn.inner if index not in turn.addressed)
        return [index for index in others if self.is_named(index) or self.language.gender(self.links[index].text)]

    def asks(self, turn: Turn) -> bool:
        end = self.span(self.quotations[turn.quotations[-1]]).end
        return "?" in self.words[end - 2 : end]

    def is_beside_verb(self, index: int) -> bool:
        return not self.language.speech_verbs.isdisjoint(self._beside(index, 1))

    def goes_on(self, index: int) -> bool:
        """Whether a tag's verb is one such as "added"."""
        return not self.language.continuing.isdisjoint(self._beside(index, 2))

    def _beside(self, index: int, reach: int) -> list[str]:
        start, end = self.span(self.links[index])
        return [word.lower() for word in self.words[max(0, start - 1) : start] + self.words[end : end + reach]]

    def is_named(self, index: int, or_narrating: bool = False) -> bool:
        link = self.links[index]
        if or_narrating and link.text.lower() in self.language.narrating:
            return True
        return not link.pronoun and parse_name(without_epithet(link.text, self.language), self.language) is not None

    def _pause(self, before: Span | None, start: int) -> int:
        if before is None:
            return _SCENE_WORDS
        own = (self._paragraphs[before.start], self._paragraphs[start]) if self._paragraphs[-1] else ()
        return sum(paragraph not in own for paragraph in self._paragraphs[before.end : start])

    def _same_turn(self, before: Span, span: Span, earlier_tags: list[int], tags: list[int]) -> bool:
        if tags and earlier_tags and self.links[tags[0]].entity != self.links[earlier_tags[-1]].entity:
            return False
        is_left_open = before.end == span.start and self._is_marked(span) and not self._is_closed(before)
        if is_left_open and not tags:
            return True
        if self._paragraphs[-1]:
            return self._paragraphs[before.start] == self._paragraphs[span.start] and before.end < span.start
        # With no paragraphs, only a speech tag between two quotations joins them.
        stops = sum(word in (".", "!", "?") for word in self.words[before.end : span.start - 1])
        return not stops and any(before.end <= self._starts[tag] < span.start for tag in earlier_tags)

    def _is_marked(self, span: Span) -> bool:
        return self.words[span.start] not in self.language.dashes and not self.words[span.start][0].isalnum()

    def _is_closed(self, span: Span) -> bool:
        return (
            not self._is_marked(span)
            or not QuoteTracker(self.language).read(self.words[span.start : span.end])[-1].inside
        )

    def _is_speech(self, start: int, end: int) -> bool:
        """A quoted phrase within a sentence is not."""
        is_embedded = start not in self._sentence_starts and self.words[start - 1][-1].isalnum()
        is_embedded = is_embedded and self._is_marked(Span(start, end))
        return end - start > 2 and not (is_embedded and self.words[start - 1].lower() not in self.language.speech_verbs)

    def _mentions(self, start: int, end: int) -> range:
        return range(bisect_left(self._starts, start), bisect_left(self._starts, end))

    def _narration(self, position: int, step: int) -> range:
        """From `position` on or back, as far as a quotation or the end of the paragraph or of a sentence."""
        end = position
        while (
            0 <= end < len(self.words) and not self._quoted[end] and self._paragraphs[end] == self._paragraphs[position]
        ):
            if end != position and self.words[end] in (".", "!", "?"):
                break
            end += step
        return range(position, end) if step > 0 else range(end + 1, position + 1)

    def _subject(self, words: range) -> int | None:
        """The first mention that is a person, and owns nothing."""
        for index in self._mentions(words.start, words.stop):
            link = self.links[index]
            if link.may_be_alive and link.text.lower() not in self.language.not_subjects:
                return index
        return None

    def _tags(self, span: Span) -> list[int]:
        tags = []
        if span.end < len(self.words) and self._paragraphs[span.end] == self._paragraphs[span.start]:
            after = self._narration(span.end, 1)[:_TAG_REACH]
            is_new_sentence = self.words[span.end - 2] == "." and self.words[span.end][0].isupper()
            first = next((self.words[at] for at in after if self.words[at][0].isalpha()), "")
            if not is_new_sentence and (self._has_verb(after) or (first.islower() and not self.language.strict_tags)):
                tags.append(self._subject(after))
        if span.start and self.words[span.start - 1] in (",", ":", "--", "—", ";"):
            before = self._narration(span.start - 1, -1)
            resumes = before.start > 0 and self._quoted[before.start - 1] and self.words[before.start - 2] != "."
            leads_in = (
                self.words[span.start - 1] == ":" or self._paragraphs[span.start - 1] < self._paragraphs[span.start]
            )
            if not resumes and (leads_in or self._has_verb(before)):
                tags.append(self._speaker_before(before))
        return [tag for tag in tags if tag is not None]

    def _speaker_before(self, words: range) -> int | None:
        """The one next to the last verb of speech, or else the subject of the last clause before it."""
        verb = max(
            (position for position in words if self.words[position].lower() in self.language.speech_verbs),
            default=words.start,
        )
        beside = (
            index for index in self._mentions(words.start, verb) if verb - 1 <= self.span(self.links[index]).end <= verb
        )
        nearest = next(
            (index for index in beside if self.links[index].text.lower() not in self.language.not_subjects), None
        )
        subjects = [index for index in self._mentions(words.start, verb) if self._opens_clause(index, words.start)]
        return next((each for each in (nearest, *subjects[-1:]) if each is not None), self._subject(words))

    def _opens_clause(self, index: int, sentence_start: int) -> bool:
        link, language = self.links[index], self.language
        start, end = self.span(link)
        if not link.may_be_alive or link.text.lower() in language.not_subjects:
            return False
        if index and self._starts[index - 1] == start:  # it owns something
            return False
        before = self.words[start - 1].lower()
        has_relative = not language.after_name.isdisjoint(self.words[end : end + 2])
        return link.pronoun or start == sentence_start or before in (",", ";", *language.before_subject) or has_relative

    def _has_verb(self, words: range) -> bool:
        return any(self.words[position].lower() in self.language.speech_verbs for position in words)

    def _actors(self, span: Span) -> list[int]:
        sides = [(span.start - 1, -1), (span.end, 1)]
        near = (side for side in sides if 0 <= side[0] < len(self.words))
        own = (side for side in near if self._paragraphs[side[0]] == self._paragraphs[span.start])
        return [actor for side in own if (actor := self._subject(self._narration(*side))) is not None]

    def _is_address(self, index: int) -> bool:
        """A name, or a few words such as "my dear", set off by punctuation."""
        start, end = self.span(link := self.links[index])
        if start == 0 or end >= len(self.words) or link.pronoun or not link.may_be_alive:
            return False
        is_bare = end - start <= _ADDRESS_WORDS and self.words[start].lower() not in self.language.determiners
        before = self.words[start - 1].lower()
        return (
            is_bare
            and (before in _BEFORE_ADDRESS or before in self.language.before_address)
            and self.words[end] in _AFTER_ADDRESS
        )


def cut_scenes(decisions: Iterable[Decision], sentences: Iterable[Sentence], language: Language) -> Iterator[Scene]:
    decisions = iter(decisions)
    item, scene, last_quoted = next(decisions, None), Scene(0, language), 0
    for sentence in sentences:
        end = scene.offset + len(scene.words)
        if len(scene.words) >= (_SCENE_WORDS if end - last_quoted > _PAUSE_WORDS else _LONGEST_SCENE):
            yield scene
            scene = Scene(end, language)
        scene.add(sentence)
        while item and item.span.start < end + len(sentence.words):
            if isinstance(item, Link):
                scene.links.append(item)
            else:
                scene.quotations.append(item)
                last_quoted = item.span.end
            item = next(decisions, None)
    yield scene
