"""Plain text: one document to a file, which is read and never written."""

from corefcli.document import Format
from corefcli.formats.format import FileFormat
from corefcli.formats.text.reader import read_text

FORMAT = FileFormat(name=Format.TEXT, suffix=".txt", suffixes=r"\.txt|\.text", read=read_text)
