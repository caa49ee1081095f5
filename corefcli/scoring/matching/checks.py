"""Faults in a key and a response: those that stop the scoring, and those that get one warning for the whole run."""

import logging
from dataclasses import dataclass
from itertools import zip_longest

from corefcli.document import Document
from corefcli.errors import CorefError, InputError
from corefcli.formats.annotated.corefud.heads import with_placeholders_moved
from corefcli.scoring.matching.comparison import Comparison
from corefcli.scoring.settings import Match, Rules

_OTHER_WORDS = "key and response differ in {count} word(s), first in {place}; --strict refuses such files"
_KEY_REPEATS = "the key has {count} repeated span(s), first in {place}; even the key itself may score below 100"
_RESPONSE_REPEATS = "the response has {count} repeated span(s), first in {place}; scored as the official scorer does"
_NO_HEADS = (
    "{count} mention(s) of several words have no head, first in {place}; their first words stand in for heads, "
    "so use --match exact"
)
_PLACEHOLDERS = (
    "every head is its mention's first word, though the trees give {count} mention(s) another, first in {place}; "
    "set the heads with `udapy -s corefud.MoveHead < old.conllu > new.conllu`, or use --match exact"
)
_CONFUSED_ZEROS = (
    "{count} zero(s) match a zero with another ID that both files use, first in {place}; "
    "the official scorer mixes such zeros up, and its score is reproduced"
)


def fault(document: Document, message: str) -> CorefError:
    source = document.source
    return InputError(source.file, source.line, message) if source else CorefError(message)


def describe(document: Document) -> str:
    source = document.source
    return f"document {document.key!r}" + (f" ({source.file}:{source.line})" if source else "")


@dataclass
class _Finding:
    count: int
    place: str


class Findings:
    """Gathers what is doubtful, so that each kind is told once, with its count and its first place."""

    def __init__(self) -> None:
        self._found: dict[str, _Finding] = {}

    def add(self, message: str, count: int, document: Document, detail: str = "") -> None:
        if count:
            self._found.setdefault(message, _Finding(0, describe(document) + detail)).count += count

    def warn(self) -> None:
        for message, finding in self._found.items():
            logging.getLogger(__name__).warning(message.format(count=finding.count, place=finding.place))


def check_words(key: Document, response: Document, findings: Findings, *, strict: bool) -> None:
    """Only surface words are compared: empty nodes are for the response to predict."""
    key_words, response_words = _surface_words(key), _surface_words(response)
    if key_words == response_words:
        return
    differences = [index for index, (a, b) in enumerate(zip_longest(key_words, response_words)) if a != b]
    first = differences[0]
    ours, theirs = (
        repr(words[first][:40]) if first < len(words) else "nothing" for words in (key_words, response_words)
    )
    place = (
        f"{_locate(response if first < len(response_words) else key, first)}: the key has {ours}, the response {theirs}"
    )
    if len(key_words) != len(response_words):
        raise fault(
            response,
            f"document {response.key!r} has {len(response_words)} words, but {len(key_words)} in the key; "
            f"they first differ at {place}; predict on the key's own words",
        )
    if strict:
        raise fault(
            response,
            f"document {response.key!r} differs from the key in {len(differences)} word(s), first at {place}; "
            "leave out --strict to score it all the same",
        )
    findings.add(_OTHER_WORDS, len(differences), response, f" at {place}")


def check_annotation(key: Document, response: Document, pair: Comparison, rules: Rules, findings: Findings) -> None:
    findings.add(_KEY_REPEATS, pair.key_repeats, key)
    findings.add(_RESPONSE_REPEATS, pair.response_repeats, response)
    findings.add(_CONFUSED_ZEROS, pair.confused_zeros, response)
    for document in {Match.EXACT: (), Match.PARTIAL: (key,), Match.HEAD: (key, response)}[rules.match]:
        findings.add(_NO_HEADS, _headless(document), document)
        findings.add(_PLACEHOLDERS, _misplaced_heads(document), document)


def _misplaced_heads(document: Document) -> int:
    if (moved := with_placeholders_moved(document)) is document:
        return 0
    return sum(mention.head != mention.span.start for entity in moved.entities for mention in entity.mentions)


def _headless(document: Document) -> int:
    spans = (mention.span for entity in document.entities for mention in entity.mentions if mention.head is None)
    return sum(end - start > 1 for start, end in spans)


def _surface_words(document: Document) -> list[str]:
    words: list[str] = []
    for sentence in document.sentences:
        if sentence.empty_nodes:
            words += (word for index, word in enumerate(sentence.words) if index not in sentence.empty_nodes)
        else:
            words += sentence.words
    return words


def _locate(document: Document, index: int) -> str:
    number = 1
    for sentence in document.sentences:
        length = len(sentence.words) - len(sentence.empty_nodes)
        if index < length:
            break
        number, index = number + 1, index - length
    return f"sentence {number}, word {index + 1}"
