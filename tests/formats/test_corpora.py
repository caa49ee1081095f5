import gzip
import logging

import pytest
import udapi

from corefcli.formats.folders import find_files
from corefcli.formats.writing import write_documents
from tests.formats.support import FORMATS, read, spans

CORPORA = ["litbank", "gum", "es_ancora", "ru_rucor", "cs_pdtc", "en_parcorfull", "openboek", "ontogum", "fr_democrat"]


def smallest_file(folder):
    return min(find_files(folder), key=lambda path: path.stat().st_size)


def unpacked(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


@pytest.mark.parametrize("corpus", CORPORA)
def test_real_files_copy_exactly_and_survive_other_formats(shared, tmp_path, caplog, corpus):
    path = smallest_file(shared / "corpora" / corpus)
    documents = read(path)
    own = documents[0].source.format
    write_documents(documents, tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == unpacked(path)
    documents = documents[:6]
    for format in set(FORMATS) - {own}:
        caplog.clear()
        write_documents(documents, tmp_path / "there", format=format)
        write_documents(read(tmp_path / "there"), tmp_path / "back", format=own)
        same = [sorted(spans(item)) for item in read(tmp_path / "back")] == [sorted(spans(item)) for item in documents]
        assert same or any(
            omission in caplog.text for omission in ("empty nodes", "discontinuous", "mentions that", "across")
        )


@pytest.mark.parametrize("corpus", ["es_ancora", "ru_rucor", "cs_pdtc"])
def test_mentions_and_heads_agree_with_udapi(shared, monkeypatch, corpus):
    monkeypatch.setattr(logging.root, "handlers", [logging.NullHandler()])
    path = smallest_file(shared / "corpora" / corpus)
    theirs = udapi.Document()
    theirs.from_conllu_string(unpacked(path).decode())
    place = {node: position for position, node in enumerate(theirs.nodes_and_empty)}
    expected = [(m.entity.eid, [place[word] for word in m.words], place[m.head]) for m in theirs.coref_mentions]
    found, offset = [], 0
    for document in read(path):
        for item in document.entities:
            for mention in item.mentions:
                words = [offset + position for part in mention.parts for position in range(*part)]
                found.append((item.id, words, offset + mention.head))
        offset += document.word_count
    assert sorted(found) == sorted(expected)
