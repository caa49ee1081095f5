"""Reading and writing CoNLL-2012, CorefUD and jsonlines files, and reading plain text."""

from corefcli.formats.annotating import annotate
from corefcli.formats.folders import find_files
from corefcli.formats.reading import read_documents
from corefcli.formats.texts import read_texts
from corefcli.formats.transforming import transform
from corefcli.formats.writing import write_documents

__all__ = ["annotate", "find_files", "read_documents", "read_texts", "transform", "write_documents"]
