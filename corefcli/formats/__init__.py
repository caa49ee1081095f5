"""Reading and writing CoNLL-2012, CorefUD and jsonlines files."""

from corefcli.formats.folders import find_files
from corefcli.formats.reading import read_documents
from corefcli.formats.transforming import transform
from corefcli.formats.writing import write_documents

__all__ = ["find_files", "read_documents", "transform", "write_documents"]
