"""Every format, by name."""

from corefcli.document import Format
from corefcli.formats import conll2012, corefud, epub, html, jsonlines, markdown, records, text
from corefcli.formats.format import FileFormat
from corefcli.render.resolved import ResolvedWriter
from corefcli.render.tables import TABLES, TableWriter


def _table(name: str, kind: type[TableWriter]) -> FileFormat:
    return FileFormat(name=name, suffix=".csv", writer=lambda options: kind(options.tabs))


FORMATS = {
    format.name: format
    for format in (
        conll2012.FORMAT,
        corefud.FORMAT,
        jsonlines.FORMAT,
        text.FORMAT,
        markdown.FORMAT,
        html.FORMAT,
        epub.FORMAT,
        records.FORMAT,
        FileFormat(name=Format.RESOLVED, suffix=".txt", writer=lambda options: ResolvedWriter(*options[1:])),
        *(_table(name, kind) for name, kind in TABLES.items()),
    )
}
INPUT_FORMATS = tuple(name for name, format in FORMATS.items() if format.read or format.read_binary)
OUTPUT_FORMATS = tuple(name for name, format in FORMATS.items() if format.writer)
ANNOTATED_FORMATS = tuple(name for name, format in FORMATS.items() if format.holds_coreference)
PROSE_FORMATS = tuple(name for name in INPUT_FORMATS if name not in ANNOTATED_FORMATS)
