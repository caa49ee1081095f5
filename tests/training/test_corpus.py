import pytest

from corefcli.config import EncoderConfig, ModelConfig
from corefcli.document import Document, Entity, Mention, Sentence, Span
from corefcli.errors import CorefError
from corefcli.meic.text.pieces import splitter_of
from corefcli.training.data.corpus import load_corpus
from corefcli.training.data.examples import build_examples
from corefcli.training.data.survey import marks_singletons
from tests.tiny import make_tokenizer


def write(path, *names, marks=("(0)", "(0)")):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "".join(
            f"#begin document ({name}); part 0\nd 0 0 {name} {marks[0]}\nd 0 1 he {marks[1]}\n\n#end document\n"
            for name in names
        )
    )
    return path


def names(documents):
    return sorted(document.name for document in documents)


def test_a_clone_of_litbank_is_split_by_fold_0(tmp_path):
    for name in ("105_persuasion_brat", "158_emma_brat", "730_oliver_twist_brat"):
        write(tmp_path / "coref/conll" / f"{name}.conll", name)
        for other in (f"coref/tsv/{name}.ann", f"coref/brat/{name}.txt", f"entities/tsv/{name}.tsv", "original/1.txt"):
            (tmp_path / other).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / other).write_text("MENTION\tT1\t0\t0\t0\t1\tSir Walter\tPER\tPROP\n")
    corpus = load_corpus(tmp_path, None, 0)
    assert (names(corpus.train), names(corpus.dev)) == (["105_persuasion_brat"], ["158_emma_brat"])
    assert "fold 0" in corpus.method


def test_fold_0_is_the_published_one(shared):
    folder = shared / "corpora/litbank"
    corpus = load_corpus(folder, None, 0)
    for documents, role in ((corpus.train, "train"), (corpus.dev, "dev")):
        assert names(documents) == sorted((folder / f"splits/0/{role}.ids").read_text().replace(".tsv", "").split())


@pytest.mark.parametrize(
    "files",
    [
        ("xx-train.conll", "xx-dev.conll", "xx-test.conll"),
        ("train/a/driving_test.v4_gold_conll", "development/a/b.v4_gold_conll", "test/a/c.v4_gold_conll"),
        ("latest.conll", "valid.conll", "test.conll"),
    ],
)
def test_roles_come_from_names_and_a_fault_in_a_test_file_does_not_matter(tmp_path, files):
    write(tmp_path / files[0], "a")
    write(tmp_path / files[1], "b")
    write(tmp_path / files[2], "c", marks=("(0", "-"))
    corpus = load_corpus(tmp_path, None, 0)
    assert (names(corpus.train), names(corpus.dev)) == (["a"], ["b"])


def test_test_documents_are_taken_out_of_training(tmp_path, caplog):
    for role, own in {"train": "ab", "dev": "c", "test": "b"}.items():
        write(tmp_path / f"{role}.conll", *own)
    assert names(load_corpus(tmp_path, None, 0).train) == ["a"]
    assert "1 training documents are test documents too" in caplog.text


def test_otherwise_the_split_is_seeded(tmp_path):
    data = write(tmp_path / "all.conll", *(f"d{number}" for number in range(30)))
    first, again, other = (load_corpus(data, None, seed) for seed in (0, 0, 1))
    assert names(first.dev) == names(again.dev) != names(other.dev)
    assert (len(first.train), len(first.dev)) == (27, 3)
    assert not set(names(first.train)) & set(names(first.dev))


def test_dev_documents_are_taken_out_of_training(tmp_path):
    corpus = load_corpus(write(tmp_path / "all.conll", "a", "b"), write(tmp_path / "other.conll", "b"), 0)
    assert (names(corpus.train), names(corpus.dev)) == (["a"], ["b"])


@pytest.mark.parametrize(
    ("file", "name", "marks", "cause"),
    [
        ("x-test.conll", "a", ("(0)", "(0)"), "only dev or test files"),
        ("x.conll", "730_oliver_twist_brat", ("(0)", "(0)"), "only dev or test documents"),
        ("x.conll", "a", ("-", "-"), "no coreference annotation"),
    ],
)
def test_refusals(tmp_path, file, name, marks, cause):
    with pytest.raises(CorefError, match=cause):
        load_corpus(write(tmp_path / file, name, marks=marks), None, 0)


@pytest.mark.parametrize(("second", "expected"), [("(0)", False), ("(1)", True)])
def test_singletons_follow_the_data(tmp_path, second, expected):
    assert (
        marks_singletons(load_corpus(write(tmp_path / "a.conll", "a", "b", marks=("(0)", second)), None, 0).train)
        is expected
    )


def test_long_documents_are_cut_and_unusable_mentions_counted(caplog):
    caplog.set_level("INFO")
    whole = [Mention((Span(*span),)) for span in [(0, 1), (0, 1), (2, 4), (7, 9)]]
    entity = Entity((*whole, Mention((Span(3, 4), Span(5, 6)), head=5)))
    document = Document("d", (Sentence(("a", "b", "c")),) * 3, (entity,))
    examples = build_examples(
        [document], splitter_of(make_tokenizer()), ModelConfig(EncoderConfig("unused", window=64)), 6
    )
    assert [[site[:2] for site in example.entities] for example in examples] == [[(0, 1), (5, 6)], [(1, 3)]]
    assert "1 repeated, 1 crossing a sentence end" in caplog.text
    assert "by the part with its head: 1." in caplog.text
