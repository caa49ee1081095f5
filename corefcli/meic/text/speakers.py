"""Speakers' names, as a file's speaker column or a label before a turn (`Maria:`) gives them."""

import re

from corefcli.document import Sentence

_WORD_BREAK = re.compile(r"[\s_]+|(?<=[^\W\d_A-Z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def name_words(speaker: str) -> list[str]:
    """Corpora write `Mary_Ford` or `MaryFord`."""
    return [word for word in _WORD_BREAK.split(speaker) if word] or [speaker]


def has_label(sentence: Sentence) -> bool:
    """Whether the sentence begins with its speaker's name and a colon."""
    if not sentence.speakers or not (speaker := sentence.speakers[0]) or ":" not in sentence.words:
        return False
    return "".join(sentence.words[: sentence.words.index(":")]).lower() == "".join(name_words(speaker)).lower()
