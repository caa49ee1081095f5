"""The public document, and how it is made from the package's own."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, Literal

from corefcli import document as inner
from corefcli.api.casts import Cast, corrections_from
from corefcli.api.edits import Annotation, edited
from corefcli.api.values import Character, Edit, Entity, Mention, Passage, Quotation, Relation
from corefcli.chunks import Chunk, WriteOptions
from corefcli.errors import CorefError, choose
from corefcli.files.lines import BOM
from corefcli.formats.registry import OUTPUT_FORMATS
from corefcli.formats.writing import write_documents
from corefcli.omissions import Omissions
from corefcli.pipeline.stages import corrected
from corefcli.render.quotations import QuotationCollector, Quoted
from corefcli.render.resolved import editing
from corefcli.render.surface import Surface
from corefcli.render.tables import TABLES

OutputFormat = (
    Literal["conll2012", "corefud", "jsonlines", "offsets", "brat", "tagged", "untagged"]
    | Literal["html", "resolved", "cast", "mentions", "quotations", "network", "chapters"]
)

Table = Literal["mentions", "quotations", "cast", "network", "chapters"]


@dataclass(frozen=True, kw_only=True)
class Document:
    """A text with its entities, in the order of their first mentions."""

    name: str  # empty where the input gives none
    text: str = field(repr=False)  # as it was given; or for input in words, a line for each sentence
    words: tuple[str, ...] = field(repr=False)
    sentences: tuple[tuple[str, ...], ...] = field(repr=False)
    entities: tuple[Entity, ...]
    quotations: tuple[Quotation, ...] = field(default=(), repr=False)
    conventions: str | None = None  # the training dataset that the model followed, such as litbank or gum
    language: str = field(default="en", compare=False)  # an ISO 639 code
    provenance: Mapping[str, Any] | None = field(default=None, repr=False, compare=False)  # how it was predicted
    relations: tuple[Relation, ...] = field(default=(), repr=False, compare=False)
    _chunk: Chunk = field(repr=False, compare=False)

    _presented: list["Document"] = field(default_factory=list, repr=False, compare=False)  # it, before any change

    def _as_chunk(self) -> Chunk:
        (then,) = self._presented
        if (self.text, self.words, self.sentences) != (then.text, then.words, then.sentences):
            raise CorefError("a document's text cannot be changed; resolve the new text instead")
        now, before = (Annotation(each.name, each.entities, each.quotations, each.conventions) for each in (self, then))
        return self._chunk if now == before else edited(now, before, self._chunk)

    @property
    def resolved(self) -> str:
        """The text with its pronouns replaced by what they stand for."""
        return self.edited(self.edits())

    def edits(self, min_probability: float | None = None) -> tuple[Edit, ...]:
        """The replacements that are at least so likely to be right. By default, those of `resolved`."""
        return self._passages(min_probability, None)[0].edits

    def edited(self, edits: Iterable[Edit]) -> str:
        return editing.applied(self.text, ((each.start_char, each.end_char, each.new) for each in edits))

    def passages(self, words: int | None = None, min_probability: float | None = None) -> tuple[Passage, ...]:
        """Each paragraph, or each run of about so many words, with a name at the first mention of each named entity."""
        return self._passages(min_probability, words or editing.PARAGRAPHS)

    def _passages(self, least: float | None, size: int | None) -> tuple[Passage, ...]:
        chunk = self._as_chunk()
        return tuple(
            Passage(
                text=each.text,
                start_char=each.start,
                end_char=each.start + len(each.text),
                resolved=each.resolved,
                entities=tuple(dict.fromkeys(each.entities.values())),
                edits=tuple(Edit(**edit.listed()) for edit in each.edits),
            )
            for each in editing.Editor(chunk.table(), least, size).read(chunk)
        )

    @property
    def cast(self) -> tuple[Character, ...]:
        """The characters, the most mentioned first."""
        rows: list[Any] = [row | {"aliases": tuple(row["aliases"].split("; "))} for row in self.rows("cast")]
        return tuple(Character(**{key: row[key] for key in row.keys() - {"document"}}) for row in rows)

    def with_cast(self, cast: Cast) -> "Document":
        """The document as a corrected cast has it, without running a model again."""
        corrections = corrections_from(cast)
        assert corrections is not None
        chunk = corrected(self._as_chunk(), corrections)
        corrections.warn_of_unmatched()
        return present(chunk)

    def to_string(self, format: OutputFormat = "jsonlines") -> str:
        """What `write` would put into a file."""
        pieces: list[str] = []
        write_documents([self._as_chunk()], pieces.append, format=choose("format", format, OUTPUT_FORMATS))
        return "".join(pieces).removeprefix(BOM)

    def rows(self, table: Table = "mentions") -> list[dict[str, Any]]:
        """One of the tables that `--to` writes, as `pandas.DataFrame` takes it."""
        writer = TABLES[choose("table", table, TABLES) or table](WriteOptions(Omissions()))
        return list(writer.rows(self._as_chunk()))


def present(chunk: Chunk) -> Document:
    """For a chunk that is a whole document."""
    surface = Surface(chunk.document, show_empty_nodes=False)
    words_before = surface.words_before()

    def mention(found: inner.Mention) -> Mention:
        start_char, end_char = surface.characters(found.span)
        return Mention(
            text=surface.text[start_char:end_char],
            words=surface.words_of(found),
            start=words_before[found.span.start],
            end=words_before[found.span.end],
            start_char=start_char,
            end_char=end_char,
            probability=found.probability,
        )

    table = chunk.table()
    chains = [(sorted(each.mentions, key=attrgetter("order")), each.id) for each in chunk.document.entities]
    chains = sorted((each for each in chains if each[0]), key=lambda each: each[0][0].order)
    numbers: dict[str | None, int] = {id: number for number, (_, id) in enumerate(chains)}

    def quotation(found: Quoted) -> Quotation:
        (start, end), end_char = found.words, found.start_char + len(found.text)
        places = {"start": start, "end": end, "start_char": found.start_char, "end_char": end_char}
        speaker, addressee = numbers.get(found.speaker), numbers.get(found.addressee)
        return Quotation(text=found.text, speaker=speaker, addressee=addressee, probability=found.probability, **places)

    def entity(row: inner.Entity, chain: list[inner.Mention]) -> Entity:
        described: dict[str, Any] = {key: getattr(row, key) for key in ("name", "type", "aliases", "pronouns")}
        return Entity(mentions=tuple(map(mention, chain)), is_character=row.is_character, **described)

    document = Document(
        name=chunk.document.key,
        text=surface.text,
        words=tuple(filter(None, surface.words)),
        sentences=tuple(
            tuple(word for index, word in enumerate(sentence.words) if index not in sentence.empty_nodes)
            for sentence in chunk.document.sentences
        ),
        entities=tuple(entity(table[id], chain) for chain, id in chains),
        quotations=tuple(map(quotation, QuotationCollector().add(chunk))) if chunk.document.quotations else (),
        conventions=chunk.document.conventions or None,
        language=chunk.document.language.code,
        provenance=chunk.document.provenance,
        relations=tuple(
            Relation(kind=each.kind, antecedent=numbers[each.antecedent], anaphor=numbers[each.anaphor])
            for each in chunk.document.relations
            if each.antecedent in numbers and each.anaphor in numbers
        ),
        _chunk=chunk,
    )
    return replace(document, _presented=[document])
