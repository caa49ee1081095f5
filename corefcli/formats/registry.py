"""Every format, by name."""

from corefcli.document import Format
from corefcli.formats import conll2012, corefud, jsonlines, text
from corefcli.formats.format import FileFormat
from corefcli.render.page import PageWriter
from corefcli.render.tables import CastWriter

FORMATS = {
    format.name: format
    for format in (
        conll2012.FORMAT,
        corefud.FORMAT,
        jsonlines.FORMAT,
        text.FORMAT,
        FileFormat(name=Format.HTML, suffix=".html", suffixes=r"\.html?", writer=lambda _: PageWriter()),
        FileFormat(name="cast", suffix=".csv", writer=lambda options: CastWriter(options.tabs)),
    )
}
INPUT_FORMATS = tuple(name for name, format in FORMATS.items() if format.read)
OUTPUT_FORMATS = tuple(name for name, format in FORMATS.items() if format.writer)
ANNOTATED_FORMATS = tuple(name for name, format in FORMATS.items() if format.holds_coreference)
TABLES = tuple(name for name in OUTPUT_FORMATS if FORMATS[name].suffix == ".csv")
