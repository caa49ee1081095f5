"""The Python interface, which the package's root exports."""

from corefcli.api.documents import Document, Entity, Mention, Quotation
from corefcli.api.files import Score, read, score, write
from corefcli.api.model import Model, load
from corefcli.errors import CorefError

__all__ = [
    "CorefError",
    "Document",
    "Entity",
    "Mention",
    "Model",
    "Quotation",
    "Score",
    "load",
    "read",
    "score",
    "write",
]
