"""LitBank's standard split: fold 0 of Bamman, Lewke and Mansoor (2020). A clone of the corpus does not hold it."""

import re

from corefcli.document import Document

# Project Gutenberg numbers. The other 80 excerpts are for training.
_DEV = frozenset({44, 60, 158, 208, 351, 768, 940, 2814, 6053, 15265})
_TEST = frozenset({238, 271, 711, 730, 1023, 1155, 1661, 2807, 6593, 16357})


def fold_0_role(document: Document) -> str | None:
    """One of train, dev and test, or None for a document that is not LitBank's."""
    match = re.fullmatch(r"(\d+)_\w+_brat(_0)?", document.name)
    if match is None:
        return None
    number = int(match[1])
    return "dev" if number in _DEV else "test" if number in _TEST else "train"
