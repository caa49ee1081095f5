"""The spaCy component "corefcli". spaCy imports this module by its entry point, for every pipeline that it makes."""

from collections.abc import Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup, Token

import corefcli


class Component:
    """Gives each entity a span group `<prefix>_<number>`, with `name` and `probabilities` in its attrs."""

    def __init__(self, model: "corefcli.Model", prefix: str) -> None:
        self._model, self._prefix = model, prefix + "_"

    def __call__(self, doc: Doc) -> Doc:
        sentences = list(filter(None, _sentences(doc)))
        tokens = [token.i for sentence in sentences for token in sentence]
        resolved = self._model.resolve([token.text for token in sentence] for sentence in sentences)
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
        return doc


def _sentences(doc: Doc) -> Iterator[list[Token]]:
    """Without white space. A pipeline that marks no sentences gets those of plain text, and stays unmarked."""
    from corefcli.formats.text.boundaries import split_sentences
    from corefcli.formats.text.words import Token

    if doc.has_annotation("SENT_START"):
        yield from ([token for token in sentence if not token.is_space] for sentence in doc.sents)
        return
    text, end = doc.text, 0
    tokens, words = {}, []
    for token in doc:
        if not token.is_space:
            tokens[token.idx] = token
            words.append(Token(token.text, token.idx, text[end : token.idx]))
            end = token.idx + len(token)
    for sentence, _ in split_sentences([*words, Token("", end, "")]):
        yield [tokens[word.start] for word in sentence]


@Language.factory("corefcli", assigns=["doc.spans"], default_config={"prefix": "coref_clusters", "load": {}})
def make_component(nlp: Language, name: str, prefix: str, load: dict[str, Any]) -> Component:
    """`load` holds the arguments of `corefcli.load`."""
    return Component(corefcli.load(**load), prefix)
