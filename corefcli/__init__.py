"""Coreference resolution for long texts.

The names in `__all__` are the public interface, beside the command line. Every module is private and may change.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from corefcli.api import CorefError, Document, Entity, Mention, Model, Quotation, Score, load, read, score, write

__version__ = "0.1.0"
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

if not TYPE_CHECKING:  # so that a misspelt name is still a type error

    def __getattr__(name: str) -> object:
        """Each part is imported when it is first used."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from corefcli import api

        return getattr(api, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
