"""Records with a field of text: JSON lines, CSV or TSV. Each is a document."""

from corefcli.document import Format
from corefcli.formats.format import FileFormat
from corefcli.formats.records.reader import read_records

FORMAT = FileFormat(name=Format.RECORDS, suffix=".csv", suffixes=r"\.csv|\.tsv", read=read_records)
