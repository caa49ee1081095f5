"""Finding who speaks in chats, minutes and plays, from a label such as `Maria:` before each turn."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from corefcli.formats.splitting.boundaries import line_ends
from corefcli.formats.splitting.words import Token
from corefcli.language import Language

_REACH = 1000  # words within which two labels show a dialogue
_LABEL_WORDS = 24
_LABEL = re.compile(
    r"(?:[-*_•>\[\]()\d:/,. ]|[AP]M\b)*"  # a bullet or a time
    r"(?P<name>[^\W\d_][\w.'’-]*(?: [\w.'’-]+){0,3})"
    r"(?: ?[(\[][^()\[\]]*[)\]])?[*_]*:"  # a time or a stage direction
)


def mark_turns(tokens: Iterable[Token], language: Language) -> Iterator[Token]:
    """Gives each token its speaker. A lone label is a heading, and the last turn ends with its paragraph."""
    waiting: deque[Token] = deque()
    labels: dict[int, str] = {}  # the names of those that are waiting, by where their lines start
    speaker: str | None = None

    def release() -> Token:
        nonlocal speaker
        token = waiting.popleft()
        name = labels.pop(token.start, None)
        others = labels.values()
        if name and (speaker or (name in others if name.islower() else any(not other.islower() for other in others))):
            speaker = name
            return token._replace(speaker=name, opens_paragraph=True)
        if speaker and not labels and line_ends(token.before) > 1:
            speaker = None
        return token._replace(speaker=speaker) if speaker else token

    line: list[Token] = []
    for token in tokens:
        if line_ends(token.before):
            line = []
        ends_label = line and line[-1].text == ":" and (token.before or token.text in "*_")
        if ends_label and (name := _name_in(line, language)):
            labels[line[0].start] = name
        if len(line) <= _LABEL_WORDS:
            line.append(token)
        waiting.append(token)
        if len(waiting) > _REACH:
            yield release()
    while waiting:
        yield release()


def _name_in(line: list[Token], language: Language) -> str | None:
    found = _LABEL.fullmatch("".join(token.before + token.text for token in line).strip())
    if not found or len(line) > _LABEL_WORDS:
        return None
    words = found["name"].split()
    is_name = len(words) == 1 or not any(word[0].islower() for word in (words[0], words[-1]))
    return found["name"] if is_name and language.not_speakers.isdisjoint(word.lower() for word in words) else None
