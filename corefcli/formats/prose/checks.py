"""Keeping what is not prose from being read as plain text."""

import re
from collections import Counter
from collections.abc import Sequence

from corefcli.errors import InputError
from corefcli.files.lines import BOM

_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_OPENINGS = {
    r"%PDF-": "a PDF file, which cannot be read from a pipe; give its name",
    r"%!PS": "a PostScript file; save or export it as plain text first",
    r"\{\\rtf": "an RTF file; save or export it as plain text first",
    r"#FORMAT=WebAnno": "WebAnno's TSV; export the project as CoNLL-2012 instead",
    r"[TRE]\d+\t\S+ (\d+ \d+|\w+:[TE]\d)": "brat's annotation; end its name in .ann, and put its .txt file beside it",
    r"paragraph_?id\tsentence_?id|COREF\tstart_token": "a table of BookNLP's; give the book's own text instead",
    r"<\?xml|<(DOC|TEI)\b": "XML, not prose; extract its text, or pass --from html to leave out the tags",
}
# A word's number among the first columns, and in the last what only the column formats have there.
_ROW = re.compile(r"(\S+[ \t]+){0,2}\d+[ \t]+\S+[ \t](.*[ \t])?([-_]|\([\w-]*\d\S*|[\w-]*\d\)\S*|\w+=\S+)")
_CELL_END = re.compile(r"\t|[,;](?=[\w,;.])")  # prose has a space after its commas
_LONGEST_ROW = 2000


def check_prose(opening: Sequence[str], file: str) -> None:
    """Judge by the first lines of a file whose name and content show no other format."""
    text = "".join(opening).removeprefix(BOM).lstrip()
    for pattern, message in _OPENINGS.items():
        if re.match(pattern, text, re.IGNORECASE):
            raise InputError(file, None, f"this is {message}")
    if len(_CONTROL.findall(text)) > len(text) / 100 + 1:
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
    cells, count = max(
        Counter(len(_CELL_END.findall(line)) + 1 for _, line in lines).items(), key=lambda item: item[1], default=(0, 0)
    )
    if cells > 2 and count >= max(2, 0.9 * len(lines)):
        remedy = "name its column of text with --text-field, or pass --from text if it is prose"
        raise InputError(file, lines[0][0], f"this seems to be a table of {cells} columns; {remedy}")
