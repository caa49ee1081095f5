"""Markdown, which is read as plain text whose markup is not words."""

from corefcli.document import Format
from corefcli.formats.format import FileFormat
from corefcli.formats.markdown.reader import read_markdown

FORMAT = FileFormat(name=Format.MARKDOWN, suffix=".md", suffixes=r"\.md|\.markdown", read=read_markdown)
