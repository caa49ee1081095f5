import json
import re
import sys
from collections import Counter
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefcli.document import Format, Span
from corefcli.render import page
from corefcli.render.nesting import nest, nest_in_rows
from tests.formats.support import SAMPLES, annotate, fake_links

HOSTILE = '<script>alert(1)</script> & <img src=x onerror="alert(2)"> [bold red]her[/] </style></title> &amp;'


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.text, self.tags, self.around = "", Counter(), []
        self.feed(markup)
        assert not self.around

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.around += [tag] * (tag not in ("meta", "input"))

    def handle_endtag(self, tag):
        assert self.around.pop() == tag

    def handle_data(self, data):
        self.text += data * ("article" in self.around)


def labels_by_character(pieces):
    around, found = [], []
    for piece in pieces:
        if isinstance(piece, str):
            found += [(character, set(around)) for character in piece]
        elif piece.opens:
            around.append(piece.label)
        else:
            assert around.pop() == piece.label
    assert not around
    return found


@given(st.lists(st.sets(st.integers(0, 12), min_size=2, max_size=2)), st.lists(st.integers(0, 12)))
def test_any_marks_nest_and_cover_their_characters(edges, cuts):
    text, marks = "abcdefghijkl", [(Span(*sorted(pair)), label) for label, pair in enumerate(edges)]
    expected = [(c, {label for (start, end), label in marks if start <= at < end}) for at, c in enumerate(text)]
    assert labels_by_character(nest(text, marks)) == expected
    rows = nest_in_rows(text, marks, [0, *sorted(cuts), len(text)])
    assert [each for row in rows for each in labels_by_character(row)] == expected


@pytest.mark.parametrize("line_end", ["\n", " "])
def test_a_page_has_the_text_whatever_its_chunks_and_blocks(tmp_path, monkeypatch, line_end):
    monkeypatch.setattr(page, "_BLOCK_CHARACTERS", 150)
    monkeypatch.setattr(page, "_LONGEST_BLOCK", 400)
    (source := tmp_path / "<b>.txt").write_text(text := f" Ann saw her dog.  {HOSTILE}.{line_end}" * 30)
    pages = []
    for words in (1000, 7):
        monkeypatch.setattr("corefcli.pipeline.planning.CHUNK_WORDS", words)
        annotate(source, tmp_path / "out.html", fake_links, source_format=Format.TEXT)
        pages.append(Page((tmp_path / "out.html").read_text()))
    for each in pages:
        assert each.text == text
        assert each.tags["div"] > 5
        assert (each.tags["script"], each.tags["img"], each.tags["b"]) == (1, 0, 0)
    assert pages[0].tags["mark"] == pages[1].tags["mark"]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_makes_a_page_with_no_warning_of_losses(cli, fixtures, tmp_path, name):
    path = fixtures / "formats" / name
    result = cli("convert", path, "--to", "html", "--strict")
    assert result.status == 0
    assert Page(result.out).tags["mark"]
    assert cli("score", path, path, "--html", tmp_path / "score.html").status == 0
    assert Page(markup := (tmp_path / "score.html").read_text()).tags["article"]
    assert not re.search(r'<mark class="e\d+ wrong|<li>', markup)


def test_a_folder_gets_pages_by_name(cli, stories, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("a.conll", "b.key"):
        (tmp_path / "in" / name).write_bytes(stories.read_bytes())
    assert cli("convert", tmp_path / "in", tmp_path / "out", "--to", "html").status == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.html", "b.key.html"]


def test_a_page_replaces_no_input(cli, stories, tmp_path):
    (path := tmp_path / "stories.conll").write_bytes(stories.read_bytes())
    assert "cannot be read back" in cli("convert", path, path, "--to", "html").err
    assert "ends in .html" in cli("score", stories, stories, "--html", path).err
    assert path.read_bytes() == stories.read_bytes()


def test_a_terminal_shows_the_text_and_obeys_none_of_it(tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    (path := tmp_path / "note.txt").write_text("Ann saw Ann\x1b[2J\r\n[b]:smile:")
    annotate(path, None, fake_links, coloured=True)
    shown = capfd.readouterr().out
    assert "\x1b[32mAnn\x1b[0m" in shown
    plain = re.sub(r"\x1b\[[\d;]*m", "", shown)
    assert plain.startswith("[[Ann]₂ [saw]₃]₁ [Ann]₂\ufffd")
    assert re.sub(r"\[|\][₀-₉]*", "", plain) == "Ann saw Ann\ufffd2J\nb:smile:\n"


def test_only_plain_text_with_no_out_is_coloured(cli, model, fixtures, stories, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    path, options = fixtures / "paragraph.txt", ["--model", model, "--backend", "torch"]
    assert "]₁" in cli("predict", path, *options).out
    assert json.loads(cli("predict", path, "-", *options).out)
    assert json.loads(cli("predict", path, "--to", "jsonlines", *options).out)
    assert cli("predict", stories, *options).out.startswith("#begin")
