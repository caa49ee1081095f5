"""What a user may choose, and the official scorers' defaults for the rest."""

from dataclasses import dataclass
from enum import StrEnum

from corefcli.document import Format


class Match(StrEnum):
    EXACT = "exact"  # the same words
    PARTIAL = "partial"  # the response mention lies inside the key mention and covers its head
    HEAD = "head"  # the same head


class ZeroMatch(StrEnum):
    DEPENDENT = "dependent"  # zeros pair by their parents and relations
    LINEAR = "linear"  # by their IDs, like any other word


class Scorer(StrEnum):
    """The official scorer whose handling of edge cases is followed."""

    CONLL = "scorer.pl-8.01"
    COREFUD = "corefud-scorer-1.2"


@dataclass(frozen=True)
class Rules:
    """Everything that a score depends on, apart from the documents."""

    scorer: Scorer
    match: Match
    singletons: bool
    zero_match: ZeroMatch

    def __str__(self) -> str:
        singletons = "yes" if self.singletons else "no"
        return f"rules:{self.scorer}|match:{self.match}|singletons:{singletons}|zero-match:{self.zero_match}"


@dataclass(frozen=True)
class Settings:
    """A field left at None takes the default of the official scorer for the key's format."""

    match: Match | None = None
    singletons: bool | None = None
    zero_match: ZeroMatch | None = None

    def rules_for(self, key_format: str | None) -> Rules:
        corefud = key_format == Format.COREFUD
        return Rules(
            scorer=Scorer.COREFUD if corefud else Scorer.CONLL,
            match=Match(self.match or (Match.HEAD if corefud else Match.EXACT)),
            singletons=not corefud if self.singletons is None else self.singletons,
            zero_match=ZeroMatch(self.zero_match or ZeroMatch.DEPENDENT),
        )
