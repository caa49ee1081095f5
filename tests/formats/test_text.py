import json
import re
from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefcli.document import Format
from corefcli.errors import CorefError, InputError
from corefcli.formats.splitting.boundaries import MAX_WORDS
from corefcli.formats.writing import write_documents
from tests.formats.support import annotate, conll, conllu, fake_links, read, read_texts, validator_errors

# fmt: off
SCRAPS = [
    "Ann", "her", "Mr.", "don’t", "e\u0301", "\u0301", "so\u00adft", "😀", "👩\u200d🔬", "[SEP]", "<s>", "#", "(9)",
    "_", "|", "\\", ".", "!", "--", "“", "”", "'", '"', " ", " ", "  ", "\t", "\n", "\r\n", "\r", "\u00a0", "\u200b",
    "\u00ad", "\ufeff", "\u2028", "\f",
]
# fmt: on
TEXTS = st.lists(st.sampled_from(SCRAPS) | st.characters(min_codepoint=1, codec="utf-8"), max_size=30).map("".join)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("text")


def sentences(path, **options):
    ((_, text),) = read_texts(path, **options)
    return [" ".join(sentence.words) for sentence in text.sentences]


def predicted(path, **options):
    annotate(path, path.with_name("out"), fake_links, overwrite=True, **options)
    return json.loads(path.with_name("out").read_bytes())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don't, can’t, cannot. Ann's boys' toy", ["I do n't , ca n’t , can not .", "Ann 's boys ' toy"]),
        ("Mr. J. Li left the U.S. at two o'clock.", ["Mr. J. Li left the U.S. at two o'clock ."]),
        ("So did I. Then... Well", ["So did I .", "Then ... Well"]),
        ("her--a well-known—one---- 3,000.50", ["her -- a well-known — one ---- 3,000.50"]),
        ("“Go. Now!” said he. “No.”", ["“ Go .", "Now ! ”", "said he .", "“ No . ”"]),
        ('"Yes." "No?!" (Odd.) \'Go.\' So', ['" Yes . "', '" No ? ! "', "( Odd . )", "' Go . '", "So"]),
        ("It was _her_. _Go._ Now", ["It was _ her _ .", "_ Go . _", "Now"]),
        ("it rains. see example.com (why?), now", ["it rains .", "see example.com ( why ? ) , now"]),
        ("A hard\nWrapped\r\nLine\rEnds", ["A hard Wrapped Line Ends"]),
        ("Title\n\nOne\r\n \r\nTwo\r\rThree", ["Title", "One", "Two", "Three"]),
        ("so\u00adft a\u200bb\u00a0e\u0301 👩\u200d🔬 ❤\ufe0f", ["so\u00adft a b e\u0301 👩\u200d🔬 ❤\ufe0f"]),
        ("Ann", ["Ann"]),
        ("a " + "b" * 5000, ["a " + "b" * 5000]),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_words_and_sentences(saved, text, expected):
    assert sentences(saved(text)) == expected


def test_agreement_with_litbank(shared):
    def units(document):
        lengths = [list(map(len, sentence.words)) for sentence in document]
        words = pairwise(accumulate((length for row in lengths for length in row), initial=0))
        return set(words), {(end, end) for end in accumulate(map(sum, lengths))}

    counts = [[0, 0], [0, 0]]
    for book in (shared / "corpora" / "books").glob("*.txt"):
        gold = read(shared / "corpora" / "litbank" / "coref" / "conll" / f"{book.stem}_brat.conll")[0].sentences
        _, text = next(read_texts(book))
        ours = [sentence for sentence, _ in zip(text.sentences, range(2 * len(gold)), strict=False)]
        for count, theirs, found in zip(counts, units(gold), units(ours), strict=True):
            limit = max(end for _, end in theirs)
            theirs, found = ({unit for unit in side if unit[1] < limit} for side in (theirs, found))
            count[:] = count[0] + 2 * len(theirs & found), count[1] + len(theirs) + len(found)
    assert [round(100 * agreed / total, 2) for agreed, total in counts] == [99.98, 98.17]


@given(TEXTS, st.sampled_from(["utf-8", "utf-16-le"]))
def test_offsets_point_into_the_untouched_text(folder, text, encoding):
    (folder / "in").write_bytes(("\ufeff " + text).encode(encoding))
    text = " " + text
    record = predicted(folder / "in", source_format=Format.TEXT)
    words = [word for sentence in record["sentences"] for word in sentence]
    places = {}
    for cluster, offsets in zip(record["clusters"], record["char_clusters"], strict=True):
        places |= dict(zip(map(tuple, cluster), offsets, strict=True))
    assert [text[slice(*places[index, index])] for index in range(len(words))] == words
    assert all(place == [places[a, a][0], places[b, b][1]] for (a, b), place in places.items())
    assert list(filter(str.isalnum, "".join(words))) == list(filter(str.isalnum, text))


@given(st.lists(st.sampled_from(SCRAPS), max_size=40).map("".join))
def test_the_result_does_not_depend_on_how_the_text_is_cut(folder, text):
    (folder / "in").write_bytes(text.encode())
    whole = predicted(folder / "in", source_format=Format.TEXT)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("corefcli.files.lines.FRAGMENT_CHARACTERS", 3)
        patch.setattr("corefcli.formats.splitting.words.BLOCK_CHARACTERS", 1)
        patch.setattr("corefcli.pipeline.planning.CHUNK_WORDS", 1)
        assert predicted(folder / "in", source_format=Format.TEXT) == whole


def test_conllu_is_valid_for_any_text(tmp_path):
    texts = []

    @given(TEXTS)
    def collect(text):
        texts.append(text)

    collect()
    (tmp_path / "in").mkdir()
    for number, text in enumerate(texts):
        (tmp_path / "in" / f"{number}.txt").write_bytes(text.encode())
    annotate(tmp_path / "in", tmp_path / "out.conllu", fake_links, source_format=Format.TEXT)
    assert validator_errors(tmp_path / "out.conllu") == ""


def test_conllu_keeps_the_spacing(saved, tmp_path):
    write_documents(read(saved("\n “Go,\r\nAnn.”  I\u00a0can't go"), format=Format.TEXT), tmp_path / "out.conllu")
    written = (tmp_path / "out.conllu").read_text()
    assert re.findall("# text = (.*)", written) == ["“Go, Ann.”", "I can't go"]
    assert re.findall("\t([^\t]*)\n", re.sub("(?m)^(#.*)?\n", "", written)) == [
        r"SpaceAfter=No|SpacesBefore=\n\s",
        "SpaceAfter=No",
        r"SpacesAfter=\r\n",
        "SpaceAfter=No",
        "SpaceAfter=No",
        r"SpacesAfter=\s\s",
        r"SpacesAfter=\u00A0",
        "SpaceAfter=No",
        "_",
        "_",
    ]


@pytest.mark.parametrize("text", ["", " \r\n\t\n", "\ufeff", "\u200b"])
@pytest.mark.parametrize("name", ["blank.txt", "blank"])
def test_blank_text_is_a_record_with_no_sentences(saved, name, text):
    record = predicted(saved(text, name))
    assert [record[key] for key in ("sentences", "clusters", "char_clusters", "names", "probabilities")] == [[]] * 5


def test_a_sentence_that_never_ends_is_cut(saved):
    lengths = [len(sentence.split()) for sentence in sentences(saved("word " * 20_001))]
    assert lengths == [MAX_WORDS] * 40 + [1]


@pytest.mark.parametrize(
    "text",
    ["{Illustration}\nAnn", '{"Go," she said.}', "{\nAnn", "# Chapter 1\nAnn", '[1] Say\n{"a": 1}', "1 2 3 go -"],
)
def test_prose_may_begin_like_another_format(saved, text):
    assert "".join(sentences(saved(text))).replace(" ", "") == "".join(text.split())


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.conll", "Once upon a time.\n", "not CoNLL-2012"),
        ("a.jsonl", "Once upon a time.\n", "not jsonlines"),
        ("a.txt", conll("-", "(1)", "-").partition("\n")[2], ":1: columns like CoNLL's.*--from text"),
        ("a", conllu("_", "_").split("\n", 2)[2].replace("\t", " "), "columns like CoNLL's"),
        ("a.txt", conll("(1"), ":2: the bracket"),
        ("a", '{"doc_k', "broken JSON"),
        ("a", '{"body": "Ann"}', "'sentences' is missing"),
        ("a", '{\n  "sentences": []\n}', "broken JSON"),
        ("a", 'ey": "d", "sentences": [["a"]]}', "broken JSON"),
        ("a", conll("-").encode("utf-16-le"), "NUL bytes"),
        ("a.txt", "Ann\ncafé.".encode("latin-1"), ":2: byte 0xe9 at position 7.*--encoding"),
        ("a", b"PK\x03\x04\x14\0", "a ZIP file"),
        ("a", bytes(range(1, 128)), "not plain text"),
        ("a", "%PDF-1.4\n", "not a whole PDF file"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_what_is_not_prose_gets_its_error(saved, name, data, message):
    with pytest.raises(InputError, match=message):
        sentences(saved(data, name))


def test_the_option_makes_anything_prose(saved):
    assert sentences(saved("#begin document", "a.conll"), format=Format.TEXT) == ["# begin document"]


def test_plain_text_is_not_written(saved):
    with pytest.raises(CorefError, match="plain text cannot hold coreference"):
        predicted(saved("Ann"), target_format=Format.TEXT)


@pytest.mark.parametrize("text", ["It is n't, Ann.", "n't", "is n’t.", "x N'T n't n't-"])
def test_a_lone_clitic_is_a_word(saved, text):
    (document,) = read(saved(text), may_be_text=True)
    words = [word for sentence in document.sentences for word in sentence.words]
    assert all(words) and "".join(words) == text.replace(" ", "")
