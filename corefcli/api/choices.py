"""From the words that a caller gives to the package's own values."""

from collections.abc import Iterable
from typing import TypeVar

from corefcli.errors import CorefError

E = TypeVar("E", bound=str)


def choose(argument: str, value: str | None, choices: Iterable[E]) -> E | None:
    known = {str(choice): choice for choice in choices}
    if value is not None and value not in known:
        raise CorefError(f"{argument}={value!r} is not known; give one of {', '.join(known)}")
    return None if value is None else known[value]
