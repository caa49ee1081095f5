"""Telling pronouns, and whom they stand for, from the UPOS and FEATS columns."""

from collections.abc import Sequence
from functools import lru_cache

from corefcli.formats.annotated.corefud import syntax
from corefcli.language import Pronoun

_GENDERS = {"Masc": Pronoun.MASCULINE, "Fem": Pronoun.FEMININE, "Neut": Pronoun.NEUTER}
_UNTAGGED = ("_", "X", "")


def find_pronouns(rows: Sequence[Sequence[str]]) -> dict[int, Pronoun] | None:
    """By index into a sentence's words and empty nodes. None if it has no tags."""
    if all(row[syntax.UPOS] in _UNTAGGED for row in rows):
        return None
    found = {}
    for index, row in enumerate(rows):
        is_bare_zero = "." in row[syntax.ID] and row[syntax.UPOS] in _UNTAGGED
        if (pronoun := _pronoun("PRON" if is_bare_zero else row[syntax.UPOS], row[syntax.FEATS])) is not None:
            found[index] = pronoun
    return found


@lru_cache(maxsize=4096)
def _pronoun(upos: str, cell: str) -> Pronoun | None:
    features = dict(item.partition("=")[::2] for item in cell.split("|"))
    is_pronominal = features.get("PronType", "Art") != "Art" or "Poss" in features
    if upos != "PRON" and not (upos in ("DET", "ADV") and is_pronominal):
        return None
    # A possessive determiner agrees with what is owned, and has other features for its owner.
    owner = "[psor]" if upos == "DET" and "Poss" in features else ""
    person, plural = features.get("Person"), features.get("Number" + owner) == "Plur"
    if person == "1":
        return Pronoun.SPEAKERS if plural else Pronoun.SPEAKER
    if person == "2":
        return Pronoun.ADDRESSEE
    return Pronoun.PLURAL if plural else _GENDERS.get(features.get("Gender" + owner, ""), Pronoun.OTHER)
