import copy

import pytest
import spacy
from spacy.tokens import Doc

import corefcli


@pytest.fixture(scope="module")
def nlp(model):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("corefcli", config={"load": {"model": str(model), "backend": "torch"}})
    return pipeline


@pytest.fixture(scope="module")
def story(stories):
    return next(corefcli.read(stories))


def groups(doc):
    return {key: [span.text.split() for span in group] for key, group in doc.spans.items() if "clusters" in key}


def expected(story):
    return {f"coref_clusters_{n}": [list(m.words) for m in e.mentions] for n, e in enumerate(story.entities, 1)}


@pytest.mark.parametrize("marked", [True, False])
def test_entities_are_on_spacys_tokens_around_white_space(nlp, story, marked):
    words = [word for sentence in story.sentences for word in ["\n", sentence[0], " ", *sentence[1:]]]
    doc = nlp(Doc(nlp.vocab, words, sent_starts=[word == "\n" for word in words] if marked else None))
    assert groups(doc) == expected(story)
    assert doc.has_annotation("SENT_START") == marked
    group = Doc(nlp.vocab).from_bytes(doc.to_bytes()).spans["coref_clusters_1"]
    assert group.attrs["name"] == story.entities[0].name
    assert len(group.attrs["probabilities"]) == len(group)


def test_only_its_own_groups_are_replaced(nlp, story):
    doc = Doc(nlp.vocab, list(story.words))
    doc.spans["coref_clusters_99"] = doc.spans["mine"] = [doc[:1]]
    assert nlp(doc).spans.keys() == {"mine", "coref_quotations", *expected(story)}


def test_a_saved_pipeline_loads_and_takes_blank_texts(nlp, story, tmp_path):
    nlp.to_disk(tmp_path)
    docs = spacy.load(tmp_path).pipe(["", " \n", story.text])
    assert list(map(groups, docs)) == [{}, {}, groups(nlp(story.text))]


def test_it_gives_resolved_text_quotations_and_rows(model):
    nlp = spacy.blank("en")
    nlp.add_pipe("corefcli", config={"load": {"model": str(model), "backend": "torch"}})
    doc = nlp(" Tom  left.\n\n“Go,” said Tom. ")
    assert doc._.coref_resolved == doc.text
    assert [span.text for span in doc.spans["coref_quotations"]] == ["“Go,”"]
    assert [doc.text[row["start_char"] : row["end_char"]] for row in doc._.coref_rows["quotations"]] == ["“Go,”"]


def test_a_spawned_process_can_be_sent_the_component(model):
    nlp = spacy.blank("en")
    component = nlp.add_pipe("corefcli", config={"load": {"model": str(model), "backend": "torch"}})
    assert copy.deepcopy(component)(nlp.make_doc("Ann left."))._.coref_language == "en"
    assert component.__reduce__()[1][0]["model"] == str(model)
