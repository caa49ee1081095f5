"""What is known of one document's coreference. A resolver fills it, the passes revise it, and writers are given it."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from corefcli.describing import describe_entity
from corefcli.document import Decision, Entity, Link, Mention, Quotation, Span
from corefcli.files.database import Database
from corefcli.language import Language

_COLUMNS = "(entity, probability, step, start, stop, text, pronoun, type, rest)"  # a quotation has no text


class Result(Database):
    """It is kept on disk, so that it may be that of a whole book."""

    def __init__(self, decisions: Iterable[Decision], language: Language) -> None:
        super().__init__(f"CREATE TABLE found {_COLUMNS}; CREATE TABLE revised {_COLUMNS}")
        self.insert("found", map(_row, decisions))
        self.language = language

    def __iter__(self) -> Iterator[Decision]:
        """In the order of the text."""
        return map(_decision, self.query("SELECT * FROM found ORDER BY start, text IS NOT NULL, rowid"))

    def as_clustered(self) -> Iterator[Decision]:
        return map(_decision, self.query("SELECT * FROM found ORDER BY step, start, rowid"))

    def rewrite(self, decisions: Iterable[Decision]) -> None:
        """Take these, which may come from a pass that is still reading the old ones, in their place."""
        self.insert("revised", map(_row, decisions))
        for statement in ("DELETE FROM found", "INSERT INTO found SELECT * FROM revised", "DELETE FROM revised"):
            self.run(statement)

    def drop_singletons(self) -> None:
        alone = "SELECT entity FROM found GROUP BY entity HAVING count(text) = 1"
        self.run(f"DELETE FROM found WHERE text NOT NULL AND entity IN ({alone})")

    def entities(self) -> dict[str, Entity]:
        """In the order of their first mentions."""
        first = "min(start) OVER (PARTITION BY entity)"
        rows = self.query(
            f"SELECT entity, text, pronoun, type FROM found WHERE text NOT NULL ORDER BY {first}, 1, start, stop"
        )
        groups = groupby(rows, itemgetter(0))
        return {id: describe_entity(id, (row[1:] for row in own), self.language) for id, own in groups}


def _row(item: Decision) -> tuple[Any, ...]:
    if isinstance(item, Quotation):
        return item.entity, item.probability, item.step, *item.span, None, None, None, None
    mention = item.mention
    is_plain = len(mention.parts) == 1 and mention.head is None and mention.zero is None
    rest = None if is_plain else json.dumps([mention.parts, mention.head, mention.zero])
    text = item.text.encode(errors="replace").decode()  # SQLite refuses a lone surrogate
    return item.entity, mention.probability, item.step, *mention.span, text, bool(item.pronoun), item.type, rest


def _decision(row: tuple[Any, ...]) -> Decision:
    entity, probability, step, start, end, text, pronoun, type, rest = row
    if text is None:
        return Quotation(Span(start, end), entity, probability, step)
    parts, head, zero = json.loads(rest) if rest else ([(start, end)], None, None)
    return Link(
        Mention(tuple(map(Span._make, parts)), head, zero, probability), entity, text, bool(pronoun), type, step
    )
