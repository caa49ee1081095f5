"""Which language a text is in."""

import re
from functools import cache
from typing import Any

from corefcli.errors import CorefError
from corefcli.language import DATA, ENGLISH, Language, language_of

UNKNOWN = "und"
SAMPLE_CHARACTERS = 10_000  # enough to get past a title page, an epigraph or credits in another language

_WORD = re.compile(r"[^\W\d_]+")
_NO_WORDS = re.compile(r"\S*[@/_=\\]\S*")  # addresses, paths and code
_LAST_LATIN = "\u024f"
_OTHER_SCRIPTS = re.compile("[\u0370-\u1dff\u2c00-\uffff]")
_ENGLISH_SHARE = 0.1  # of its common words, of which English has about a quarter
_LEAST_SMALL_WORDS = 4  # names and titles say nothing of the language around them
_LEAST_PROBABILITY = 0.5
_LEAST_ODDS = 200  # against English
_CARRIED_OVER = 0.02  # the probability from which on the language of the texts before is kept


class Identifier:
    """For texts that follow one another. One that is too short to tell takes the language of those before it."""

    def __init__(self, last: Language = ENGLISH) -> None:
        self._last = last

    def __call__(self, text: str, expected: Language | None = None) -> Language:
        self._last = identify(text, expected or self._last)
        return self._last


def identify(text: str, expected: Language = ENGLISH) -> Language:
    """Ordinary English is told by its commonest words, as the library takes a second and 76 MB to load."""
    text = _NO_WORDS.sub(" ", text[:SAMPLE_CHARACTERS])
    words = _WORD.findall(text)
    common = sum(word.lower() in ENGLISH.common for word in words)
    letters = "".join(words)
    is_latin = 2 * sum(letter > _LAST_LATIN for letter in letters) <= len(letters)
    if is_latin and common >= max(2, _ENGLISH_SHARE * len(words)):
        return ENGLISH
    if is_latin and sum(len(word) > 1 and word.islower() for word in words) < _LEAST_SMALL_WORDS:
        return expected
    if is_latin:  # a few words in another script would outweigh all the rest
        text = _OTHER_SCRIPTS.sub("", text)
    odds = dict(_library().rank(text))
    best = max(odds, key=odds.__getitem__)
    if expected is not ENGLISH and odds.get(expected.code, 0) >= max(_CARRIED_OVER, odds[ENGLISH.code]):
        return expected
    may_be_english = best != ENGLISH.code and odds[best] < _LEAST_ODDS * odds[ENGLISH.code]
    if is_latin and (odds[best] < _LEAST_PROBABILITY or may_be_english):
        return expected
    return language_of(best)


@cache
def _library() -> Any:
    """It chooses among the languages that have a file, and those others that have a code of two letters."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    library = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    library.set_languages([code for code in library.labels if len(code) == 2 or (DATA / f"{code}.toml").is_file()])
    return library


def language_named(name: str | None) -> Language | None:
    """From a code as users write it, such as fr or pt-BR."""
    if name is None:
        return None
    code = re.split("[-_]", name.strip().lower())[0]
    if not (code.isalpha() and ((DATA / f"{code}.toml").is_file() or code == UNKNOWN or code in _library().labels)):
        raise CorefError(f"{name!r} is no known language; give a code such as en, de or fr, or {UNKNOWN} for any other")
    return language_of(code)
