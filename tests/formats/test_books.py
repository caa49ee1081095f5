"""Plain text with chapters, Markdown, HTML and EPUB."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import corefcli
from corefcli.errors import InputError
from tests.formats.support import conll, read, save_epub


def outline(path):
    """The paragraphs, in words, and the titles of the chapters."""
    (document,) = read(path, may_be_text=True)
    text = "".join("|" * each.opens_paragraph + " ".join(each.words) + " " for each in document.sentences)
    return [part.strip() for part in text.split("|") if part], [s.chapter for s in document.sentences if s.chapter]


def test_project_gutenbergs_header_and_licence_are_not_words(cli, saved):
    text = "The Project Gutenberg eBook\n*** START OF THE PROJECT GUTENBERG EBOOK X ***\n\nAnn left.\n\n"
    path = saved(text := text + "*** END OF THE PROJECT GUTENBERG EBOOK X ***\nThe licence.\n")
    record = json.loads(cli("convert", path).out)
    assert (record["sentences"], record["text"]) == ([["Ann", "left", "."]], text)
    assert record["char_starts"][0] == text.index("Ann")


@pytest.mark.parametrize(
    ("heading", "is_one"),
    [
        *((each, True) for each in ("CHAPTER IV.", "Chapter 12: The Ford", "Chapter Two\nThe Ford", "IX", "Epilogue")),
        *((each, False) for each in ("Chapter one was dull.", "Part of it.", "Chapter 1\nChapter 2")),
    ],
)
def test_chapter_headings(saved, heading, is_one):
    assert outline(saved(f"Ann left.\n\n{heading}\n\nShe came."))[1] == [" ".join(heading.split())] * is_one


MARKDOWN = """---
title: Not words
---
# The *Ford*
**Ann** met [her a](http://a.example/a_(b)) a &amp; ![a picture](a.png) <b>son</b>.

```
#begin document (code)
```
> - She `left`
>   early.
> - He stayed.

| Who | What |
|---|---|
| Ann | ran |
"""


def test_markdown_keeps_its_offsets_and_loses_its_markup(saved):
    paragraphs = ["The Ford", "Ann met her a a & son .", "She left early .", "He stayed .", "Who", "What", "Ann", "ran"]
    for text in (MARKDOWN, MARKDOWN.replace("\n", "\r\n")):
        assert outline(path := saved(text, "a.md")) == (paragraphs, ["The Ford"])
        assert next(corefcli.read(path)).text == text


@given(st.lists(st.sampled_from([*"*_`[]()<>!#|-\\&;\n\r \t", "Ann", "\n\n", "&amp;", "http://a"]), max_size=40))
def test_any_markdown_keeps_every_character(tmp_path_factory, parts):
    (path := tmp_path_factory.getbasetemp() / "any.md").write_bytes((text := "a" + "".join(parts)).encode())
    assert next(corefcli.read(path)).text == text


PAGE = """<!DOCTYPE html><html><head><title>No</title><style>p {}</style></head><body><nav>Home</nav>
<h1>The <i>Ford</i></h1><p>Ann met her&nbsp;s<b>on</b>.<!-- no --><span class="pagenum">7</span>
<p>She left,<br>early.<script>no()</script>"""


@pytest.mark.parametrize("name", ["a.html", "unnamed"])
def test_html_gives_its_text(saved, name):
    assert outline(path := saved(PAGE, name)) == (["The Ford", "Ann met her son .", "She left , early ."], ["The Ford"])
    assert next(corefcli.read(path)).text == "The Ford\n\nAnn met her\xa0son.\n\nShe left,\nearly.\n\n"


def test_deep_html_is_read_whole(saved):
    assert outline(saved("<font>a " * 3000, "a.html"))[0] == [" ".join("a" * 3000)]


@pytest.mark.parametrize("name", ["a.epub", "unnamed"])
def test_an_epub_is_read_in_the_order_of_its_spine(tmp_path, name):
    path = save_epub(tmp_path / name, ["<h2>One</h2><p>Zoë left.</p>", "<p>She came.</p>"], ["First", "Second"])
    assert outline(path) == (["One", "Zoë left .", "She came ."], ["First", "Second"])


def test_an_epub_that_is_damaged_locked_or_too_large_is_refused(tmp_path, monkeypatch):
    locked = save_epub(tmp_path / "a.epub", ["x"], encryption='<enc:CipherReference URI="book/page%200.xhtml"/>')
    (cut := tmp_path / "b.epub").write_bytes(locked.read_bytes()[:200])
    monkeypatch.setattr("corefcli.formats.prose.epub.MAX_UNPACKED_BYTES", 10_000)
    large = save_epub(tmp_path / "c.epub", [" " * 6000] * 2)
    for path, message in ((locked, "DRM"), (cut, "not a whole EPUB"), (large, "unpacks to more than 10,000")):
        with pytest.raises(InputError, match=message):
            read(path, may_be_text=True)


def test_a_saved_result_makes_the_same_page_as_its_text(cli, saved, tmp_path):
    path = saved("Chapter 1\r\n\r\n" + "Ann  left.\r\n" * 20 + "\r\nShe came. ", "a.txt")
    assert cli("convert", path, tmp_path / "a.jsonl").status == 0
    page = cli("convert", path, "--to", "html").out
    assert cli("convert", tmp_path / "a.jsonl", "--to", "html").out == page
    assert "Chapters (1)" in page


def test_a_folder_gives_all_its_books_and_names_what_it_leaves(cli, saved, tmp_path):
    for name in ("Licence to Kill.txt", "notes.md", "LICENSE.txt", "README.md", "page.html", "cast.csv"):
        saved("Ann left.", f"in/{name}")
    result = cli("convert", tmp_path / "in", "--to", "jsonlines")
    assert [json.loads(line)["doc_key"] for line in result.out.splitlines()] == ["Licence to Kill", "notes", "page"]
    assert "cast.csv beside the other files; --from records" in result.err
    saved(conll("-"), "in/a.conll")
    assert "and 3 more beside the coreference files" in cli("convert", tmp_path / "in").err
