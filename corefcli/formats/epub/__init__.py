"""EPUB, which is read as the text of its pages in order."""

from corefcli.document import Format
from corefcli.formats.epub.reader import read_epub
from corefcli.formats.format import FileFormat

FORMAT = FileFormat(name=Format.EPUB, suffix=".epub", read_binary=read_epub)
