"""What is known of one document's coreference. A resolver fills it, the passes revise it, and writers are given it."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from corefcli.describing import describe_entity
from corefcli.document import Decision, Entity, Link, Mention, Quotation, Span
from corefcli.files.database import Database
from corefcli.language import Language

_COLUMNS = "(entity, probability, step, start, stop, text, pronoun, type, rest)"  # a quotation has no text
_INDEX = "CREATE INDEX IF NOT EXISTS starts ON found (start)"  # made late, as it slows every rewriting


class Result(Database):
    """It is kept on disk, so that it may be that of a whole book."""

    def __init__(self, decisions: Iterable[Decision], language: Language, joins: bytes = b"") -> None:
        super().__init__(f"CREATE TABLE found {_COLUMNS}; CREATE TABLE revised {_COLUMNS}")
        self.insert("found", map(to_row, decisions))
        self.language, self._joins = language, joins

    def __iter__(self) -> Iterator[Decision]:
        """In the order of the text."""
        return map(from_row, self.query("SELECT * FROM found ORDER BY start, text IS NOT NULL, rowid"))

    def as_clustered(self) -> Iterator[Decision]:
        return map(from_row, self.query("SELECT * FROM found ORDER BY step, start, rowid"))

    def rewrite(self, decisions: Iterable[Decision]) -> None:
        """Take these, which may come from a pass that is still reading the old ones, in their place."""
        self.insert("revised", map(to_row, decisions))
        for statement in ("DELETE FROM found", "INSERT INTO found SELECT * FROM revised", "DELETE FROM revised"):
            self.run(statement)

    def merge(self, heirs: Mapping[str, str]) -> None:
        """Give all that each of these entities has to its heir."""
        self.run("UPDATE found SET entity = ? WHERE entity = ?", [(heir, id) for id, heir in heirs.items()])

    def move(self, links: Mapping[Link, str]) -> None:
        """Give each of these to another entity."""
        self.run(_INDEX)
        rows = [(id, *link.span, link.entity) for link, id in links.items()]
        self.run("UPDATE found SET entity = ? WHERE start = ? AND stop = ? AND entity = ? AND text NOT NULL", rows)

    def count_quotations(self) -> int:
        return next(self.query("SELECT count(*) FROM found WHERE text IS NULL"))[0]

    def has_any(self, words: Collection[str]) -> bool:
        """Whether a mention is one of these pronouns."""
        return any(text.lower() in words for (text,) in self.query("SELECT DISTINCT text FROM found WHERE pronoun"))

    def phrases_with(self, words: Collection[str]) -> list[tuple[str, int, int, str]]:
        """The entity, start, end and text of each mention that has one of these words inside."""
        rows = self.query("SELECT entity, start, stop, text FROM found WHERE text LIKE '% % %' ORDER BY start")
        return [row for row in rows if any(word in words for word in row[3].split()[1:-1])]

    def wordings(self) -> Iterator[tuple[str, str, int]]:
        """Each entity with each of its phrases that is no pronoun, and how often it has that."""
        return self.query("SELECT entity, text, count(*) FROM found WHERE NOT pronoun GROUP BY entity, text")

    def mentions_within(self, span: Span) -> list[tuple[str, int, int]]:
        """The entity, start and end of each, outer ones first."""
        self.run(_INDEX)
        where = f"start BETWEEN {span.start} AND {span.end} AND stop <= {span.end} AND text NOT NULL"
        return list(self.query(f"SELECT entity, start, stop FROM found WHERE {where} ORDER BY start, stop DESC"))

    def drop_verbs(self) -> None:
        """Where a language drops its subjects, a model may take a verb of speech for the speaker."""
        texts = self.query("SELECT DISTINCT text FROM found WHERE type = 'person' AND rest IS NULL")
        verbs = [row for row in texts if row[0] in self.language.speech_verbs]
        self.run("DELETE FROM found WHERE type = 'person' AND rest IS NULL AND text = ?", verbs)

    def drop_singletons(self) -> None:
        alone = "SELECT entity FROM found GROUP BY entity HAVING count(text) = 1"
        self.run(f"DELETE FROM found WHERE text NOT NULL AND entity IN ({alone})")

    def entities(self) -> dict[str, Entity]:
        """In the order of their first mentions."""
        # Equal mentions are described once. Beside `min`, SQLite takes the other columns from the row that has it.
        columns = "entity, text, pronoun, type, min(start) AS first, stop, count(*) AS times"
        wordings = f"SELECT {columns} FROM found WHERE text NOT NULL GROUP BY entity, text, pronoun, type"
        rows = self.query(f"SELECT * FROM ({wordings}) ORDER BY min(first) OVER (PARTITION BY entity), 1, first, stop")
        groups = groupby(rows, itemgetter(0))
        return {id: describe_entity(id, (row[1:] for row in own), self.language, self._joins) for id, own in groups}


def to_row(item: Decision) -> tuple[Any, ...]:
    if isinstance(item, Quotation):
        return item.entity, item.probability, item.step, *item.span, None, None, None, item.addressee
    mention = item.mention
    is_plain = len(mention.parts) == 1 and mention.head is None and mention.zero is None
    rest = None if is_plain else json.dumps([mention.parts, mention.head, mention.zero])
    text = item.text.encode(errors="replace").decode()  # SQLite refuses a lone surrogate
    return item.entity, mention.probability, item.step, *mention.span, text, bool(item.pronoun), item.type, rest


def from_row(row: tuple[Any, ...]) -> Decision:
    entity, probability, step, start, end, text, pronoun, type, rest = row
    if text is None:
        return Quotation(Span(start, end), entity, probability, step, rest)
    if rest is None:
        return Link(Mention((Span(start, end),), None, None, probability), entity, text, bool(pronoun), type, step)
    parts, head, zero = json.loads(rest)
    mention = Mention(tuple(map(Span._make, parts)), head, zero, probability)
    return Link(mention, entity, text, bool(pronoun), type, step)
