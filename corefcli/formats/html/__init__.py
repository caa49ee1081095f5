"""HTML. The text of a web page can be read, and a result is written as a page of corefcli's own."""

from corefcli.document import Format
from corefcli.formats.format import FileFormat
from corefcli.formats.html.reader import read_html
from corefcli.render.page import PageWriter

FORMAT = FileFormat(
    name=Format.HTML, suffix=".html", suffixes=r"\.x?html?", read=read_html, writer=lambda _: PageWriter()
)
