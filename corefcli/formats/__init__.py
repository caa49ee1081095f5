"""Reading and writing CoNLL-2012, CorefUD and jsonlines files."""

from corefcli.formats.folders import find_files
from corefcli.formats.reading import read_documents

__all__ = ["find_files", "read_documents"]
