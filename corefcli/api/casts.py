"""A cast that a program gives."""

import os
from collections.abc import Iterable
from pathlib import Path

from corefcli.api.values import Character
from corefcli.cast import corrections

Cast = str | os.PathLike[str] | Iterable[Character]


def corrections_from(cast: Cast | None) -> corrections.Corrections | None:
    if cast is None:
        return None
    if isinstance(cast, str | os.PathLike):
        return corrections.Corrections(corrections.read_cast(Path(cast)), os.fspath(cast))
    rows = []
    for number, each in enumerate(cast, 1):
        if not isinstance(each, Character) or isinstance(each.aliases, str):
            raise TypeError('a cast is a file, or a list such as [Character(name="Ann", aliases=("Ann", "Nan"))]')
        rows.append(corrections.character(each.name, each.aliases, each.type or "", each.pronouns, "cast", number))
    return corrections.Corrections(rows, "cast")
