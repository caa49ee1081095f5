"""Finding who speaks in chats, minutes and plays, from a label such as `Maria:` before each turn."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from corefcli.formats.splitting.boundaries import line_ends
from corefcli.formats.splitting.words import Token
from corefcli.language import Language

_REACH = 1000  # words within which two labels show a dialogue
_MOST_BETWEEN = 3  # paragraphs between the first two
_OPENING = 400  # characters in which a dialogue may begin with no other sign that it is one
_LABEL_WORDS = 24
_LABEL = re.compile(
    r"(?:[-*_•>\[\]()\d:/,. ]|[AP]M\b)*"  # a bullet or a time
    r"(?P<name>[^\W\d_][\w.'’-]*(?: [\w.'’-]+){0,3})"
    r"(?: ?[(\[][^()\[\]]*[)\]])?[*_]*:"  # a time or a stage direction
)


class _Label(NamedTuple):
    name: str
    paragraph: int
    line: int
    is_parted: bool  # from the line before, which has ended its paragraph or its sentence


def mark_turns(tokens: Iterable[Token], language: Language) -> Iterator[Token]:
    """Gives each token its speaker. A lone label is a heading, and the last turn ends with its paragraph."""
    waiting: deque[Token] = deque()
    labels: dict[int, _Label] = {}  # of those that are waiting, by where their lines start
    speaker: str | None = None

    def release() -> Token:
        nonlocal speaker
        token = waiting.popleft()
        label = labels.pop(token.start, None)
        if token.speaker:  # the file itself names it
            return token
        if label and (speaker or _opens_dialogue(label, list(labels.values()), token.start < _OPENING)):
            speaker = label.name
            return token._replace(speaker=speaker, opens_paragraph=True)
        if speaker and not labels and line_ends(token.before) > 1:
            speaker = None
        return token._replace(speaker=speaker) if speaker else token

    line: list[Token] = []
    paragraph = number = 0
    is_parted, last = True, ""
    for token in tokens:
        if ends := line_ends(token.before):
            line, is_parted = [], ends > 1 or token.opens_paragraph or not (last.isalnum() or last in ",;-—")
            paragraph, number = paragraph + (ends > 1), number + 1
        ends_label = line and line[-1].text == ":" and (token.before or token.text in "*_")
        if ends_label and (name := _name_in(line, language)):
            labels[line[0].start] = _Label(name, paragraph, number, is_parted)
        if len(line) <= _LABEL_WORDS:
            line.append(token)
        waiting.append(token)
        last = token.text
        if len(waiting) > _REACH:
            yield release()
    while waiting:
        yield release()


def _opens_dialogue(first: _Label, others: list[_Label], opens_text: bool) -> bool:
    """Labels must be the form of the passage. In the middle of a text, someone has to speak twice."""
    if not others or others[0].paragraph - first.paragraph > _MOST_BETWEEN:
        return False
    if not (first.is_parted and others[0].is_parted) and others[0].line != first.line + 1:
        return False
    names = [each.name for each in (first, *others)]
    if first.name.islower():
        return first.name in names[1:]
    return 1 < len(set(names)) < len(names) or (opens_text and not all(name.islower() for name in names[1:]))


def label_of(line: str, language: Language) -> str | None:
    """The name in a label that opens the line."""
    label, colon, rest = line.partition(":")
    return _name(label + colon, language) if len(label) < _OPENING and not rest[:1].strip() else None


def _name_in(line: list[Token], language: Language) -> str | None:
    text = "".join(token.before + token.text for token in line).strip()
    return _name(text, language) if len(line) <= _LABEL_WORDS else None


def _name(label: str, language: Language) -> str | None:
    found = _LABEL.fullmatch(label)
    if not found or found[0].count("[") > found[0].count("]"):  # a caption, or a note
        return None
    words = found["name"].split()
    is_name = len(words) == 1 or not any(word[0].islower() for word in (words[0], words[-1]))
    return found["name"] if is_name and language.not_speakers.isdisjoint(word.lower() for word in words) else None
