"""Every format, by name."""

import re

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
from corefcli.formats.offsets.brat import read_brat
from corefcli.formats.offsets.writers import BratWriter, OffsetsWriter
from corefcli.formats.prose import epub, html, markdown, pdf, records, subtitles, text, word
from corefcli.formats.tagged.reader import read_tagged
from corefcli.formats.tagged.writer import TaggedWriter, UntaggedWriter
from corefcli.render.page import PageWriter
from corefcli.render.resolved.writer import ResolvedWriter
from corefcli.render.tables import TABLES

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
    FileFormat(Format.TEXT, ".txt", r"\.txt|\.text", read=text.read_text),
    FileFormat(Format.MARKDOWN, ".md", r"\.md|\.markdown", read=markdown.read_markdown),
    FileFormat(Format.HTML, ".html", r"\.x?html?", read=html.read_html, writer=PageWriter),
    FileFormat(Format.EPUB, ".epub", read_binary=epub.read_epub),
    FileFormat(Format.RECORDS, ".csv", r"\.csv|\.tsv", read=records.read_records),
    FileFormat(Format.DOCX, ".docx", read_binary=word.read_docx),
    FileFormat(Format.PDF, ".pdf", read_binary=pdf.read_pdf),
    FileFormat(Format.SUBTITLES, ".srt", r"\.srt|\.vtt", read=subtitles.read_subtitles),
    FileFormat(Format.BRAT, ".ann", read_binary=read_brat, writer=BratWriter),
    FileFormat(Format.TAGGED, ".tagged", read=read_tagged, writer=TaggedWriter),
    FileFormat("untagged", ".txt", writer=UntaggedWriter),
    FileFormat("offsets", ".jsonl", writer=OffsetsWriter),
    FileFormat(Format.RESOLVED, ".txt", writer=ResolvedWriter),
    *(FileFormat(name, ".csv", writer=kind) for name, kind in TABLES.items()),
)
FORMATS = {format.name: format for format in _FORMATS}
INPUT_FORMATS = tuple(format.name for format in _FORMATS if format.read or format.read_binary)
OUTPUT_FORMATS = tuple(format.name for format in _FORMATS if format.writer)
ANNOTATED_FORMATS = tuple(format.name for format in _FORMATS if format.first_line)
PROSE_FORMATS = tuple(name for name in INPUT_FORMATS if name not in ANNOTATED_FORMATS)
MARKED_FORMATS = (Format.BRAT, Format.TAGGED)  # prose that always comes with its mentions
