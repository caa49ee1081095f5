"""The spaCy component "corefcli". spaCy imports this module by its entry point, for every pipeline that it makes."""

from collections.abc import Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup, Token

import corefcli
from corefcli.language import language_of

QUOTATIONS = "coref_quotations"
_TABLES: Any = ("mentions", "quotations", "cast", "network", "chapters")


class Component:
    """Gives each entity a span group `<prefix>_<number>`, with `name` and `probabilities` in its attrs."""

    def __init__(self, load: dict[str, Any], prefix: str) -> None:
        self._model, self._prefix, self._arguments = corefcli.load(**load), prefix + "_", (load, prefix)
        for name in ("coref_resolved", "coref_rows", "coref_language"):
            Doc.set_extension(name, default=None, force=True)

    def __reduce__(self) -> tuple[Any, ...]:
        """A process that `nlp.pipe` spawns loads the model for itself."""
        return Component, self._arguments

    def __call__(self, doc: Doc) -> Doc:
        sentences = list(filter(None, _sentences(doc)))
        tokens = [token.i for sentence in sentences for token in sentence]
        resolved = self._model.resolve(_unresolved(doc, sentences))
        for key in list(doc.spans):
            if key.startswith(self._prefix) and key.removeprefix(self._prefix).isdecimal():
                del doc.spans[key]
        number = 0
        for entity in resolved.entities:
            if mentions := [mention for mention in entity.mentions if mention.words]:  # a zero has no token
                key = self._prefix + str(number := number + 1)
                spans = [doc[tokens[mention.start] : tokens[mention.end - 1] + 1] for mention in mentions]
                attrs = {"name": entity.name, "probabilities": [mention.probability for mention in mentions]}
                doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)
        names = [entity.name for entity in resolved.entities]
        quoted = [doc[tokens[each.start] : tokens[each.end - 1] + 1] for each in resolved.quotations]
        speakers = [None if each.speaker is None else names[each.speaker] for each in resolved.quotations]
        if quoted:
            doc.spans[QUOTATIONS] = SpanGroup(doc, name=QUOTATIONS, attrs={"speakers": speakers}, spans=quoted)
        else:
            doc.spans.pop(QUOTATIONS, None)
        doc._.coref_language = resolved.language
        doc._.coref_resolved = resolved.resolved if language_of(resolved.language).has_grammar else None
        doc._.coref_rows = {table: resolved.rows(table) for table in _TABLES}
        return doc


def _unresolved(doc: Doc, sentences: list[list[Token]]) -> "corefcli.Document":
    """spaCy's words, with their places in its text."""
    from corefcli.api.documents import present
    from corefcli.chunks import Chunk
    from corefcli.document import Document, Layout, Sentence
    from corefcli.formats.splitting.boundaries import line_ends

    text, tokens = doc.text, [token for sentence in sentences for token in sentence]
    starts, ends = [token.idx for token in tokens], [token.idx + len(token) for token in tokens]
    before, *spaces = (text[end:start] for end, start in zip([0, *ends], [*starts, len(text)], strict=True))
    openers = {token.i for token, space in zip(tokens[1:], spaces, strict=False) if line_ends(space) > 1}
    own = (Sentence(tuple(token.text for token in each), opens_paragraph=each[0].i in openers) for each in sentences)
    return present(Chunk(Document("", tuple(own), layout=Layout(tuple(starts), tuple(spaces), before))))


def _sentences(doc: Doc) -> Iterator[list[Token]]:
    """Without white space. A pipeline that marks no sentences gets those of plain text, and stays unmarked."""
    from corefcli.formats.splitting.boundaries import split_sentences
    from corefcli.formats.splitting.words import Token as Word

    if doc.has_annotation("SENT_START"):
        yield from ([token for token in sentence if not token.is_space] for sentence in doc.sents)
        return
    text, end = doc.text, 0
    tokens, words = {}, []
    for token in doc:
        if not token.is_space:
            tokens[token.idx] = token
            words.append(Word(token.text, token.idx, text[end : token.idx]))
            end = token.idx + len(token)
    for sentence, _ in split_sentences([*words, Word("", end, "")], language_of(doc.lang_)):
        yield [tokens[word.start] for word in sentence]


@Language.factory("corefcli", assigns=["doc.spans"], default_config={"prefix": "coref_clusters", "load": {}})
def make_component(nlp: Language, name: str, prefix: str, load: dict[str, Any]) -> Component:
    """`load` holds the arguments of `corefcli.load`."""
    return Component(load, prefix)
