"""What every reader does to make a sentence from a file's words."""

from collections.abc import Mapping, Sequence

from corefcli.document import EmptyNode, Sentence
from corefcli.errors import InputError
from corefcli.language import Pronoun

MAX_SENTENCE_WORDS = 1_000_000  # some dialects mark no sentences, so a whole novel must fit

_NOBODY = frozenset({None, "", "-", "_"})
# OntoNotes' escapes, which survive in the jsonlines and CoNLL-U files made from it.
_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "/.": ".",
    "/?": "?",
    "/-": "-",
}


def make_sentence(
    forms: Sequence[str],
    speakers: Sequence[str | None] = (),
    empty_nodes: Mapping[int, EmptyNode] | None = None,
    pronouns: Mapping[int, Pronoun] | None = None,
) -> Sentence:
    words, escapes = tuple(forms), {}
    if not _ESCAPES.keys().isdisjoint(forms):
        words = tuple(_ESCAPES.get(form, form) for form in forms)
        escapes = {index: form for index, form in enumerate(forms) if form in _ESCAPES}
    named = None if _NOBODY.issuperset(speakers) else tuple(None if name in _NOBODY else name for name in speakers)
    return Sentence(words, named, empty_nodes or {}, escapes, pronouns)


def empty_word(file: str, line: int) -> InputError:
    return InputError(file, line, "the word's column is empty; fill it, with _ if the word is withheld")


def quoted_line(file: str, line: int) -> InputError:
    return InputError(file, line, "the line is in quotes, as a spreadsheet saves it; save it without quoting")


def sentence_too_long(file: str, line: int) -> InputError:
    return InputError(file, line, f"a sentence of more than {MAX_SENTENCE_WORDS:,} words; mark the sentence ends")
