"""Keeping what is not prose from being read as plain text."""

import re

from corefcli.errors import InputError

_TYPESET = ("%PDF-", "%!PS", "{\\rtf")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
# A word's number among the first columns, and in the last what only the column formats have there.
_ROW = re.compile(r"(\S+[ \t]+){0,2}\d+[ \t]+\S+[ \t](.*[ \t])?([-_]|\([\w-]*\d\S*|[\w-]*\d\)\S*|\w+=\S+)")
_LONGEST_ROW = 2000


def check_prose(opening: list[str], file: str) -> None:
    """Judge by the first lines of a file whose name and content show no other format."""
    text = "".join(opening)
    if text.startswith(_TYPESET) or len(_CONTROL.findall(text)) > len(text) / 100 + 1:
        raise InputError(file, None, "this is not plain text; save or export it as text first")
    lines = [(number, line.strip()) for number, line in enumerate(opening, 1) if line.strip()]
    rows = [number for number, line in lines if len(line) < _LONGEST_ROW and _ROW.fullmatch(line)]
    if len(rows) > max(len(lines) / 2, 1):
        raise InputError(
            file,
            rows[0],
            "columns like CoNLL's, but no '#begin document' line and not CoNLL-U's 10 tabbed columns; "
            "mend the file, or pass --from text if it is prose",
        )
