"""One document's links, kept on disk while the passes work on them."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from corefcli.document import Link, Mention, Span
from corefcli.files.database import Database
from corefcli.language.entities import EntityTable, Evidence, describe_entity

_COLUMNS = "(entity, probability, text, pronoun, type, quotation, step, start, stop, rest)"


class LinkStore(Database):
    def __init__(self, links: Iterable[Link]) -> None:
        super().__init__(f"CREATE TABLE links {_COLUMNS}; CREATE TABLE revised {_COLUMNS}")
        self.insert("links", map(_row, links))

    def __iter__(self) -> Iterator[Link]:
        """In the order of the text."""
        return map(_link, self.query("SELECT * FROM links ORDER BY start, quotation DESC, rowid"))

    def as_clustered(self) -> Iterator[Link]:
        return map(_link, self.query("SELECT * FROM links ORDER BY step, start, rowid"))

    def rewrite(self, links: Iterable[Link]) -> None:
        """Take these links, which may come from a pass that is still reading the old ones, in their place."""
        self.insert("revised", map(_row, links))
        for statement in ("DELETE FROM links", "INSERT INTO links SELECT * FROM revised", "DELETE FROM revised"):
            self.run(statement)

    def free_entity(self) -> int:
        """A number from which on no entity has one."""
        ((highest,),) = self.query("SELECT max(entity) FROM links")
        return (highest or 0) + 1

    def drop_singletons(self) -> None:
        alone = "SELECT entity FROM links WHERE NOT quotation GROUP BY entity HAVING count() = 1"
        self.run(f"DELETE FROM links WHERE NOT quotation AND entity IN ({alone})")

    def entity_table(self) -> EntityTable:
        rows = self.query("SELECT entity, text, pronoun, type FROM links WHERE NOT quotation ORDER BY 1, start, stop")
        return {
            str(entity): describe_entity(str(entity), (Evidence(*row[1:]) for row in own))
            for entity, own in groupby(rows, itemgetter(0))
        }


def _row(link: Link) -> tuple[Any, ...]:
    mention = link.mention
    is_plain = len(mention.parts) == 1 and mention.head is None and mention.zero is None
    rest = None if is_plain else json.dumps([mention.parts, mention.head, mention.zero])
    text = link.text.encode(errors="replace").decode()  # SQLite refuses a lone surrogate
    probability = link.probability and float(link.probability)
    return link.entity, probability, text, bool(link.pronoun), link.type, link.quotation, link.step, *mention.span, rest


def _link(row: tuple[Any, ...]) -> Link:
    entity, probability, text, pronoun, type, quotation, step, start, end, rest = row
    if rest:
        parts, head, zero = json.loads(rest)
        mention = Mention(tuple(Span(*part) for part in parts), head, zero, probability)
    else:
        mention = Mention((Span(start, end),), probability=probability)
    return Link(mention, entity, probability, text, bool(pronoun), type, bool(quotation), step)
