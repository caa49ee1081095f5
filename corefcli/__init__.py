"""Coreference resolution for long texts.

The names in `__all__` are the public interface, beside the command line. Every module is private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "Character",
    "CorefError",
    "Document",
    "Edit",
    "Entity",
    "Mention",
    "Model",
    "Passage",
    "Quotation",
    "Relation",
    "Score",
    "load",
    "read",
    "score",
    "write",
]

if TYPE_CHECKING:
    from corefcli.api.documents import Document
    from corefcli.api.files import Score, read, score, write
    from corefcli.api.model import Model, load
    from corefcli.api.values import Character, Edit, Entity, Mention, Passage, Quotation, Relation
    from corefcli.errors import CorefError
else:  # so that a misspelt name is still a type error

    def __getattr__(name: str) -> object:
        """Each part is imported when it is first used."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(f"corefcli.api.{module}") for module in ("documents", "files", "model"))
        return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
