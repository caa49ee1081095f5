"""Word files, PDF files and subtitles."""

import csv
import json
import zipfile
import zlib

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

import corefcli
from corefcli.formats.prose import word


def pdf(pages, trailer=""):
    """Each page is a list of (left, base, size, text), or the bytes of its content."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"", b"<</Type/Font/Subtype/Type1/BaseFont/Courier>>"]
    for page in pages:
        shown = (
            page
            if isinstance(page, bytes)
            else b"".join(
                b"BT /F %d Tf %d %d Td (%s) Tj ET\n" % (size, left, base, text.encode())
                for left, base, size, text in page
            )
        )
        packed = zlib.compress(shown)
        objects.append(b"<</Length %d/Filter/FlateDecode>>\nstream\n%s\nendstream" % (len(packed), packed))
        kind = b"/Type/Page/Parent 2 0 R/MediaBox[0 0 400 600]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(b"<<%s/Contents %d 0 R>>" % (kind, len(objects)))
    kids = b" ".join(b"%d 0 R" % (5 + 2 * number) for number in range(len(pages)))
    objects[1] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids)
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer <</Root 1 0 R" + trailer.encode() + b">>\n%%EOF"


def page(number, *lines):
    body = [(50 + 20 * text.startswith(" "), 500 - 12 * row, 10, text.strip()) for row, text in enumerate(lines)]
    return [(50, 560, 10, "The Lock Keeper"), *body, (190, 30, 10, str(number))]


BOOK = [
    [
        (50, 530, 16, "Low Water"),
        *page(1, "Ola could remember the day when", "the barge came, and she remem-", "bered the man."),
    ],
    page(2, " He was a tall and very well-", "read man who lived on the", "water, well-read as he was, and"),
    page(3, "never on land.", " Ola let him through."),
]


def test_a_pdf_gives_its_paragraphs_and_pages(cli, saved):
    pages = [BOOK[0], BOOK[1], page(3, "never on land. She remembered.", " Ola let him through.")]
    done = cli("convert", saved(pdf(pages)))
    record = json.loads(done.out)
    assert record["text"].split("\n\n")[:-1] == [
        "Low Water",
        "Ola could remember the day when the barge came, and she remembered the man.",
        "He was a tall and very well-read man who lived on the water, well-read as he was, and never on land. "
        "She remembered.",
        "Ola let him through.",
    ]
    assert "running heads and page numbers (12)" in done.err
    words = [each for sentence in record["sentences"] for each in sentence]
    record["clusters"] = [[[n, n] for n, each in enumerate(words) if each in ("Ola", "water", "land")]]
    rows = csv.DictReader(cli("convert", saved(json.dumps(record)), "--to", "mentions").out.splitlines())
    assert [(row["text"], row["page"], row["chapter"]) for row in rows] == [
        (text, number, "Low Water") for text, number in (("Ola", "1"), ("water", "2"), ("land", "3"), ("Ola", "3"))
    ]


LOCK = f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf([b"0 0 9 9 re f"]), "no text layer"),
        ("a.pdf", pdf(BOOK, LOCK), "encrypted"),
        ("a.pdf", pdf(BOOK)[:60], "not a whole PDF"),
        ("a.pdf", b"", "not a whole PDF"),
        ("a.pdf", pdf([b" " * 21_000_000]), "unpacks to more than"),
        ("a.docx", b"PK\x03\x04 cut", "not a whole Word file"),
        ("a.docx", b"\xd0\xcf\x11\xe0 locked", "password"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHi.\n\n2\n00:00:0x,000 --> 00:00:04,000\nBye.", "a.srt:6: "),
        ("a.srt", "Only prose.", "no subtitles"),
        ("a.vtt", "00:01.000 --> 00:02.000\n" + "la\n" * 40_000, "a cue of more than"),
    ],
    ids=lambda each: each if isinstance(each, str) and len(each) < 30 else "",
)
def test_a_file_that_cannot_be_read_gets_one_line(cli, saved, name, content, cause):
    done = cli("convert", saved(content, name))
    assert (done.status, done.out, done.err.count("\n")) == (1, "", 1)
    assert cause in done.err


@pytest.fixture
def letter(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Running head"
    document.add_heading("The Lease", 1)
    paragraph = document.add_paragraph("Ann ")
    for tag, inner in (("del", "delText"), ("ins", "t"), ("moveFrom", "t"), ("hyperlink", "t")):
        text = {"del": "tore", "ins": "signed", "moveFrom": " twice", "hyperlink": " it."}[tag]
        xml = f'<w:{tag} {nsdecls("w")}><w:r><w:{inner} xml:space="preserve">{text}</w:{inner}></w:r></w:{tag}>'
        paragraph._p.append(parse_xml(xml))
    paragraph.add_run(" Secret.").font.hidden = True
    document.add_comment(paragraph.runs[0], "Who is this?")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Rent", "12"), strict=True):
        cell.text = text
    document.save(path := tmp_path / "letter.docx")
    return path


def test_a_word_file_reads_as_it_is_shown_with_its_changes_accepted(cli, letter):
    record = json.loads(cli("convert", letter).out)
    assert record["text"] == "The Lease\n\nAnn signed it.\n\nRent\n\n12\n\n"
    assert record["chapters"] == [{"sentence": 0, "title": "The Lease"}]


def test_a_word_file_past_the_limit_is_refused_unparsed(cli, letter):
    with zipfile.ZipFile(letter, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/more.xml", "<a/>" * word.MAX_MARKS)
    assert "tags and attributes" in cli("convert", letter).err


SRT = (
    "1\n00:00:01,000 --> 00:00:02,000\nUNA: I rang <i>Doctor</i>\n\n2\n00:00:02,500 --> 00:00:04,000\n"
    "{\\an8}Reed in...\n\n3\n00:00:04,000 --> 00:00:05,000\n[door slams]\n...that year,\n1990\n\n"
    "4\n01:00:06,000 --> 01:00:07,000\n- Why?\n- BO: Q &amp; A.\n"
)
VTT = (
    "WEBVTT - a call\n\nSTYLE\n::cue { color: red }\n\nfirst\n00:01.000 --> 00:02.000 align:left\n"
    "<v UNA>I rang Doctor\n\n"
    "NOTE not\nspoken\n\nsecond\n00:02.500 --> 00:04.000\n<v.loud UNA>Reed in</v>\n\n"
    "00:04.000 --> 00:05.000\nthat year, 1990\n\n"
    "01:00:06.000 --> 01:00:07.000\n- Why?\n<v BO>Q &amp; A.\n"
)


@pytest.mark.parametrize("content", [SRT, VTT, "\ufeff" + SRT.replace("\n", "\r\n"), SRT.replace("\n\n", "\n")])
def test_subtitles_are_sentences_with_speakers_and_times(cli, saved, content):
    record = json.loads(cli("convert", saved(content)).out)
    assert record["text"] == "UNA: I rang Doctor Reed in that year, 1990\n\nWhy?\n\nBO: Q & A.\n"
    assert [own[0] for own in record["speakers"]] == ["UNA", "-", "BO"]
    record["clusters"] = [[[2, 2], [5, 5], [11, 11]]]
    (document,) = corefcli.read(saved(json.dumps(record)))
    assert [(row["text"], row["time"]) for row in document.rows()] == [
        ("I", "00:00:01.000"),
        ("Reed", "00:00:02.500"),
        ("Why", "01:00:06.000"),
    ]


@given(
    st.lists(st.lists(st.sampled_from(["Ann", "left.", "she", "Why?", "it's", "<i>so</i>"]), min_size=1), min_size=1)
)
def test_no_word_of_a_cue_is_lost(tmp_path_factory, cues):
    lines = (f"{n}\n00:{n % 60:02}:00,000 --> 00:{n % 60:02}:01,000\n{' '.join(own)}\n" for n, own in enumerate(cues))
    (path := tmp_path_factory.getbasetemp() / "cues.srt").write_text("\n".join(lines))
    assert next(corefcli.read(path)).text.split() == [w.replace("<i>so</i>", "so") for own in cues for w in own]


def test_a_mixed_folder_goes_through_predict(cli, letter, model, saved, tmp_path):
    folder = saved(pdf(BOOK), "in/book.pdf").parent
    letter.rename(folder / letter.name)
    for name, text in {"a.srt": SRT, "b.txt": "Ann left.", "b.ann": "", "c.tagged": "Ann|[e1] left ."}.items():
        saved(text, f"in/{name}")
    for format, suffix in (("html", ".html"), ("resolved", ".txt")):
        assert cli("predict", folder, tmp_path / format, "--to", format, "--model", model).status == 0
        assert {each.stem for each in (tmp_path / format).glob("*" + suffix)} == {"a", "b", "c", "book", "letter"}
