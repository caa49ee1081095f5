"""One document's links, kept on disk while the passes work on them."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from corefcli.document import Link, Mention, Span
from corefcli.files.database import Database
from corefcli.language.entities import EntityTable, Evidence, describe_entity

_SCHEMA = """
    CREATE TABLE links (place INTEGER PRIMARY KEY, entity, text, pronoun, type, probability, start, stop, rest);
    CREATE INDEX by_entity ON links (entity);
"""


class LinkStore(Database):
    """A link's `place` is its number in the order of the text."""

    def __init__(self, links: Iterable[Link]) -> None:
        super().__init__(_SCHEMA)
        self.insert("links", map(_row, links))

    def __iter__(self) -> Iterator[Link]:
        return map(_link, self.query("SELECT * FROM links ORDER BY place"))

    def drop_singletons(self) -> None:
        self.run("DELETE FROM links WHERE entity IN (SELECT entity FROM links GROUP BY entity HAVING count() = 1)")

    def entity_table(self) -> EntityTable:
        rows = self.query("SELECT entity, text, pronoun, type FROM links ORDER BY entity, start, stop")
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
    return None, link.entity, text, bool(link.pronoun), link.type, probability, *mention.span, rest


def _link(row: tuple[Any, ...]) -> Link:
    _, entity, text, pronoun, type, probability, start, end, rest = row
    parts, head, zero = json.loads(rest) if rest else ([(start, end)], None, None)
    mention = Mention(tuple(Span(*part) for part in parts), head, zero, probability)
    return Link(mention, entity, probability, text, bool(pronoun), type)
