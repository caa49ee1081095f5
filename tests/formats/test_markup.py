"""HTML, EPUB and Markdown as they are really written: every visible word is read, or is counted in the warning."""

import logging
import re
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import corefcli
from corefcli.errors import InputError
from tests.formats.support import read, save_epub
from tests.formats.test_books import outline

PAGES = {
    '<p class="pagenum">12<p>Ann ran.<p>She fell.': ["Ann ran .", "She fell ."],
    "<details><summary>Ann</summary>Tom</details><center>Sue</center><center>Bo</center>": ["Ann", "Tom", "Sue", "Bo"],
    "One<br><br>Ann<br>ran": ["One", "Ann ran"],
    '<div class="chapter pagebreak"><p>Tom fell.</p></div><p class="nopagebreak">I</p>': ["Tom fell .", "I"],
    'by Lotte<span class="lnum">10</span>': ["by Lotte"],
    'Bo<sup><a href="#a">2</a></sup> and Ilse<a href="#b"><sup>3</sup></a>, 2<sup>nd</sup>': ["Bo and Ilse , 2 nd"],
    '<p>Ann ran.</p><aside epub:type="footnote">Eve drew it.</aside><p>She fell.</p>': ["Ann ran .", "She fell ."],
    '<section epub:type="titlepage">By Eve Moor</section><p style="display: none">No</p>She ran.': ["She ran ."],
}


@pytest.mark.parametrize("page", PAGES)
def test_a_page_gives_its_story(saved, tmp_path, page):
    assert outline(saved(page, "a.html"))[0] == outline(save_epub(tmp_path / "a.epub", [page]))[0] == PAGES[page]


def test_a_page_may_declare_its_encoding(cli, saved):
    assert outline(saved('<meta charset="windows-1252"><p>Zoë'.encode("cp1252"), "a.html"))[0] == ["Zoë"]
    assert "--encoding cp1252" in cli("convert", saved("<p>Zoë".encode("cp1252"), "a.html")).err


def test_a_numbered_heading_and_its_title_are_one_chapter(saved):
    page = "<h1>Book</h1><h2>Chapter I</h2><h3>The Ford</h3><p>Ann ran.<h2>II</h2><p>She fell."
    assert outline(saved(page, "a.html"))[1] == ["Book", "Chapter I The Ford", "II"]


def book(path, files, items="", spine=""):
    """`files` are in the spine, unless `items` lists them."""
    names = [unicodedata.normalize("NFC", name) for name in files if name not in items]
    items += "".join(f'<item id="p{n}" href="{name}"/>' for n, name in enumerate(names))
    spine += "".join(f'<itemref idref="p{n}"/>' for n in range(len(names)))
    with zipfile.ZipFile(path := path / "a.epub", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/container.xml", '<rootfile full-path="a.opf"/>')
        archive.writestr("a.opf", f"<dc:title>The Ford</dc:title><manifest>{items}</manifest><spine>{spine}</spine>")
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_an_epubs_pages_in_any_encoding(tmp_path):
    files = {
        unicodedata.normalize("NFD", "é.xhtml"): "<title/><p>Ann <![CDATA[<ran>]]></p>",
        "b": "<p>Zoë</p>".encode("utf-16"),
        "c": '<?xml version="1.0" encoding="windows-1252"?><p>Zoë</p>'.encode("cp1252"),
        "d": "<p>Zoë</p><!-- ".encode() + b"\x92 -->",
    }
    assert outline(book(tmp_path, files))[0] == ["Ann < ran >", "Zoë", "Zoë", "Zoë"]


def test_a_name_in_an_unstated_encoding(tmp_path):
    path = book(tmp_path, {"@.x": "Ann"}, '<item id="a" href="%C3%A9.x"/><!-- @.x -->', '<itemref idref="a"/>')
    path.write_bytes(path.read_bytes().replace(b"@.x", b"\xe9.x"))
    assert outline(path)[0] == ["Ann"]


def test_pictures_are_passed_over_and_what_is_left_out_is_told(tmp_path, caplog):
    items = '<item id="a" href="cover" media-type="image/jpeg"/><item id="b" href="answers"/>'
    spine, files = '<itemref idref="a"/><itemref idref="b" linear="no"/>', {"cover": b"\xff\xd8 JFIF", "answers": "A b"}
    assert outline(book(tmp_path, {**files, "story": "Ann ran."}, items, spine))[0] == ["Ann ran ."]
    assert "pages outside the reading order (2)" in caplog.text
    assert outline(book(tmp_path, files, items, '<itemref idref="a"/>'))[0] == []
    assert "no text was found" in caplog.text


def test_the_table_of_contents_gives_the_chapters(tmp_path):
    contents = '<nav epub:type="toc"><a href="#a">First</a><a href="story#b">Second</a></nav><p id="a">Ann ran.</p>'
    files = {"toc": contents + '<nav epub:type="page-list"><a href="story">17</a></nav>', "story": "<p>On<p id=b>Later"}
    path = book(tmp_path, files, '<item id="t" href="toc" properties="nav"/>', '<itemref idref="t"/>')
    assert outline(path) == (["Ann ran .", "On", "Later"], ["First", "Second"])
    assert "<title>The Ford</title>" in next(corefcli.read(path)).to_string("html")


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("<i></i>" * 1_000_001, "tags"),
        ("<div>" * 30_000, "never closed"),
        ("<p>" + "".join(f"<b id={n}>" for n in range(2000)) + "<p>a" * 2000, "never closed"),
    ],
    ids=["many", "deep", "reopened"],
)
def test_markup_that_would_cost_too_much_is_refused(saved, tmp_path, page, message):
    for path in (saved(page, "a.html"), book(tmp_path, {"story": page})):
        with pytest.raises(InputError, match=message):
            read(path, may_be_text=True)


MARKDOWN = {
    "".join("  " * n + "- Ann\n" for n in range(15)) + "\nEnd": ["Ann"] * 15 + ["End"],
    '<div align="center">\nAnn &amp; Zo&euml; ran.\n</div>\n\n<!-- no -->\nSue sang.': [
        "Ann & Zoë ran .",
        "Sue sang .",
    ],
    "---\nAnn: hello.\n\nTom ran.\n\n---\n\nSue sang.": ["Ann : hello .", "Tom ran .", "Sue sang ."],
    "Zo&euml;&rsquo;s dog[^1] saw **A**nn.\n\n[^1]: A dog.": ["Zoë ’s dog saw Ann ."],
    "Use `one\ntwo` now": ["Use one two now"],
}


@pytest.mark.parametrize("text", MARKDOWN)
def test_markdown_gives_all_its_prose(saved, text):
    path = saved(text, "a.md")
    assert outline(path)[0] == MARKDOWN[text]
    document = next(corefcli.read(path))
    assert next(corefcli.read(saved(document.to_string(), "a.jsonl"))).text == document.text == text


HTML_FORMS = [
    *(f"<{tag}>@</{tag}> " for tag in "p div b h2 li blockquote center pre nav button summary a sup aside".split()),
    *(f'<span class="{name}">@</span> ' for name in ("pagebreak", "footnote", "chapter pagenum", "titlepage", "x")),
    *("<p>@ ", "<br/>@ ", "<table><tr><td>@</td></tr></table>", "<!-- no -->@ ", "<script>no</script>@ ", "<hr/>@ "),
]
MARKDOWN_FORMS = [
    *("\n\n@", "\n@", "\n\n# @", "\n\n- @", "\n    - @", "\n\n> @", "\n\n---\n\n@", "\n\n1. @", "\n\n    @"),
    *(" *@*", " [@](no)", " `@`", " <b>@</b>", " &amp; @", "\n\n<div>\n@\n</div>\n\n", "\n\n```\n@\n```\n\n"),
]


def nested(forms):
    leaves = st.sampled_from(forms)
    inner = st.tuples(st.sampled_from([form for form in forms if "@</" in form]), st.lists(leaves, max_size=3))
    return leaves | inner.map(lambda pair: pair[0].replace("@", "@ " + "".join(pair[1])))


@pytest.mark.parametrize("suffix", [".html", ".epub", ".md"])
@given(data=st.data())
def test_each_visible_word_is_read_in_order_or_counted(tmp_path_factory, suffix, data):
    forms = data.draw(st.lists(st.sampled_from(MARKDOWN_FORMS) if suffix == ".md" else nested(HTML_FORMS), max_size=12))
    words = ["word" + "".join(chr(97 + int(digit)) for digit in str(n)) for n in range("".join(forms).count("@") + 1)]
    text = ("{} " + "".join(forms).replace("@", "{}")).format(*words)
    path = tmp_path_factory.getbasetemp() / f"visible{suffix}"
    save_epub(path, [text]) if suffix == ".epub" else path.write_text(text)
    told, logger = [], logging.getLogger("corefcli.formats.prose.asides")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(logger, "warning", lambda _, __, counts="": told.extend(re.findall(r"\((\d+)\)", counts)))
        found = [word for word in next(corefcli.read(path)).words if word in words]
    assert found == [word for word in words if word in found]
    missing, counted = len(words) - len(found), sum(map(int, told))
    assert missing <= counted if suffix == ".md" else missing == counted


@pytest.mark.parametrize("credits", ["", "Produced by Eve Moor and\nothers\n\n"])
def test_gutenberg_books_in_one_file(saved, credits):
    def wrapped(story):
        marker = "*** {} OF THE PROJECT GUTENBERG EBOOK THE FORD AND\nTHE FERRY ***\n\n"
        return f"Title: The Ford\n\n{marker.format('START')}{credits}{story}\n\n{marker.format('END')}The licence.\n"

    assert outline(saved(wrapped("Ann ran.") + wrapped("Tom fell.")))[0] == ["Ann ran .", "Tom fell ."]
    assert outline(saved("Ann ran.\n\nEnd of Project Gutenberg\n\nTom fell."))[0][-1] == "Tom fell ."
