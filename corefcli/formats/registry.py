"""Every format, by name."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any

from corefcli.document import Format
from corefcli.formats.annotated.conll2012 import writer as conll2012
from corefcli.formats.annotated.conll2012.reader import read_conll2012
from corefcli.formats.annotated.conll2012.syntax import BEGIN
from corefcli.formats.annotated.corefud.extras import count_extras
from corefcli.formats.annotated.corefud.reader import read_corefud
from corefcli.formats.annotated.corefud.writer import CorefudWriter
from corefcli.formats.annotated.jsonlines import writer as jsonlines
from corefcli.formats.annotated.jsonlines.reader import read_jsonlines
from corefcli.formats.format import FileFormat
from corefcli.render.tables import TABLES


def _later(name: str) -> Callable[..., Any]:
    """A reader or a writer that is imported when it is first used, so that the commands start quickly."""
    module, _, attribute = name.rpartition(".")
    return lambda *arguments: getattr(import_module(f"corefcli.{module}"), attribute)(*arguments)


_FORMATS = (
    FileFormat(
        Format.CONLL2012,
        ".conll",
        r"\.conll(-?2012)?|\.\w+_conll",
        read=read_conll2012,
        writer=conll2012.Conll2012Writer,
        first_line=BEGIN,
        count_extras=conll2012.count_extras,
    ),
    FileFormat(
        Format.COREFUD,
        ".conllu",
        r"\.conllu|\.corefud",
        read=read_corefud,
        writer=CorefudWriter,
        first_line=re.compile(r"#\s*(newdoc\b|sent_id\s*=|global\.Entity\s*=)|(1|1-\d+|0\.1)(\t[^\t]*){9}$"),
        count_extras=count_extras,
    ),
    FileFormat(
        Format.JSONLINES,
        ".jsonlines",
        r"\.jsonl|\.jsonlines|\.ndjson",
        read=read_jsonlines,
        writer=jsonlines.JsonlinesWriter,
        # Indented, cut-off and quoted JSON match too, so that the reader can say what is wrong with them.
        first_line=re.compile(r"""(.*[{,])?\s*["']+(sentences|clusters|doc_key)["']+\s*:\s*([-\[{"'\d]|null|$)"""),
        count_extras=jsonlines.count_extras,
    ),
    FileFormat(Format.TEXT, ".txt", r"\.txt|\.text", read=_later("formats.prose.text.read_text")),
    FileFormat(Format.MARKDOWN, ".md", r"\.md|\.markdown", read=_later("formats.prose.markdown.read_markdown")),
    FileFormat(
        Format.HTML,
        ".html",
        r"\.x?html?",
        read=_later("formats.prose.html.read_html"),
        writer=_later("render.page.PageWriter"),
    ),
    FileFormat(Format.EPUB, ".epub", read_binary=_later("formats.prose.epub.read_epub")),
    FileFormat(Format.RECORDS, ".csv", r"\.csv|\.tsv", read=_later("formats.prose.records.read_records")),
    FileFormat(Format.DOCX, ".docx", read_binary=_later("formats.prose.word.read_docx")),
    FileFormat(Format.PDF, ".pdf", read_binary=_later("formats.prose.pdf.read_pdf")),
    FileFormat(Format.SUBTITLES, ".srt", r"\.srt|\.vtt", read=_later("formats.prose.subtitles.read_subtitles")),
    FileFormat(
        Format.BRAT,
        ".ann",
        read_binary=_later("formats.offsets.brat.read_brat"),
        writer=_later("formats.offsets.writers.BratWriter"),
    ),
    FileFormat(
        Format.TAGGED,
        ".tagged",
        read=_later("formats.tagged.reader.read_tagged"),
        writer=_later("formats.tagged.writer.TaggedWriter"),
    ),
    FileFormat("untagged", ".txt", writer=_later("formats.tagged.writer.UntaggedWriter")),
    FileFormat("offsets", ".jsonl", writer=_later("formats.offsets.writers.OffsetsWriter")),
    FileFormat(Format.RESOLVED, ".txt", writer=_later("render.resolved.writer.ResolvedWriter")),
    *(FileFormat(name, ".csv", writer=kind) for name, kind in TABLES.items()),
)
FORMATS = {format.name: format for format in _FORMATS}
INPUT_FORMATS = tuple(format.name for format in _FORMATS if format.read or format.read_binary)
OUTPUT_FORMATS = tuple(format.name for format in _FORMATS if format.writer)
ANNOTATED_FORMATS = tuple(format.name for format in _FORMATS if format.first_line)
PROSE_FORMATS = tuple(name for name in INPUT_FORMATS if name not in ANNOTATED_FORMATS)
MARKED_FORMATS = (Format.BRAT, Format.TAGGED)  # prose that always comes with its mentions
