"""Small documents, written in a line."""

from corefcli.document import Document, EmptyNode, Entity, Format, Mention, Sentence, Source, Span

CONLL, COREFUD = Format.CONLL2012, Format.COREFUD


def letters(entities, format=CONLL, name="text"):
    """`"ab c"` is an entity of words a and b, and another of word c."""
    chains = ([mention(ord(letter) - ord("a")) for letter in entity] for entity in entities.split())
    return document(chains, format, name=name)


def mention(first, last=None, head=None):
    return Mention((Span(first, (first if last is None else last) + 1),), head)


def document(chains, format=COREFUD, words="w " * 26, name="text"):
    """Among the words, `1.1=2:obj` is an empty node with its dependency, and `1.1=` is one without."""
    forms = tuple(words.split())
    empty_nodes = {}
    for index, form in enumerate(forms):
        id, is_empty, dependency = form.partition("=")
        if is_empty:
            empty_nodes[index] = EmptyNode(id, (tuple(dependency.split(":")),) if dependency else ())
    entities = tuple(Entity(tuple(chain), f"e{index}") for index, chain in enumerate(chains))
    return Document(name, (Sentence(forms, None, empty_nodes),), entities, source=Source(format, "file", 1))


def triple(score):
    return score.recall, score.precision, score.f1
