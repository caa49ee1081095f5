"""Taking the lines of text out of a PDF file."""

import ctypes
import logging
import mmap
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from corefcli.chunks import Chunk
from corefcli.document import Format, Source
from corefcli.errors import InputError
from corefcli.files.lines import unreadable
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.asides import NUMBERS, Asides
from corefcli.formats.prose.reflowing import Line, reflow
from corefcli.formats.prose.text import read_paragraphs

logger = logging.getLogger(__name__)

MAX_PAGES = 5000
MAX_STREAM_BYTES, MAX_UNPACKED_BYTES = 20_000_000, 500_000_000  # of one page or font, and of all; without pictures
MAX_CHARACTERS = 20_000_000

_STREAM = re.compile(rb">>\s*stream\r?\n")
_LINE = re.compile(r"[^\r\n\ufffe\x02]+[\ufffe\x02]?")  # PDFium has one of the two for a hyphen that ends a line
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_NOTE_MARK = re.compile(r"(?<=[^\W\d]{3})[.,;:!?”’)]{0,2} ?(\d{1,3})\b")
_RAISED = 0.25  # of a line's size


def read_pdf(path: Path, options: ReadOptions) -> Iterator[Chunk]:
    import pypdfium2

    file, asides = str(path), Asides()
    try:
        _check_packing(path)
        with closing(pypdfium2.PdfDocument(path)) as document:
            pages = list(_pages(document, file, asides))
    except (pypdfium2.PdfiumError, ValueError) as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise InputError(file, None, "the PDF is encrypted; save a copy with no password") from None
        raise InputError(file, None, "not a whole PDF file; get the file again") from None
    except OSError as error:
        raise unreadable(file, error) from None
    blocks = reflow(pages, asides)
    return read_paragraphs(blocks, asides, Source(Format.PDF, file, 1), options)


def _check_packing(path: Path) -> None:
    """PDFium would unpack a page of any size into memory."""
    total = 0
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for found in _STREAM.finditer(data):
            if re.search(b"/Image|/EmbeddedFile", data[max(0, found.start() - 500) : found.start()].split(b"obj")[-1]):
                continue
            unpacker, size = zlib.decompressobj(), 0
            with suppress(zlib.error):
                for start in range(found.end(), len(data), 4096):
                    size += len(unpacker.decompress(data[start : start + 4096]))
                    if unpacker.eof or size > MAX_STREAM_BYTES:
                        break
            if size > MAX_STREAM_BYTES or (total := total + size) > MAX_UNPACKED_BYTES:
                limit = f"{MAX_STREAM_BYTES:,} bytes for a page, or {MAX_UNPACKED_BYTES:,} in all"
                raise InputError(str(path), None, f"it unpacks to more than {limit}; export its text instead")


def _pages(document: Any, file: str, asides: Asides) -> Iterator[list[Line]]:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    if len(document) > MAX_PAGES:
        raise InputError(file, None, f"it has more than {MAX_PAGES:,} pages; split it")
    pictures, characters, with_text = [], 0, 0
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as text:
            if (characters := characters + text.count_chars()) > MAX_CHARACTERS:
                raise InputError(file, None, f"it has more than {MAX_CHARACTERS:,} characters; split it")
            lines = list(_lines(text, number + 1, asides))
            if any(letter.isalpha() for line in lines for letter in line.text):
                with_text += 1
            elif next(page.get_objects([FPDF_PAGEOBJ_IMAGE]), None):
                pictures.append(number + 1)
            yield lines
    if not with_text:
        raise InputError(file, None, "the PDF has no text layer, as with a scan; have its text recognised (OCR) first")
    if pictures:
        logger.warning("%s: left out %d pages that are only pictures, from page %d", file, len(pictures), pictures[0])


def _lines(page: Any, number: int, asides: Asides) -> Iterator[Line]:
    from pypdfium2 import raw

    def base_and_size(index: int) -> tuple[float, float]:
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
        raw.FPDFText_GetCharOrigin(page, index, x, y)
        raw.FPDFText_GetMatrix(page, index, matrix)
        return y.value, abs(raw.FPDFText_GetFontSize(page, index)) * abs(complex(matrix.c, matrix.d))

    handle = page.raw
    whole = "".join(chr(min(raw.FPDFText_GetUnicode(handle, n), 0x10FFFF) or 32) for n in range(page.count_chars()))
    for found in _LINE.finditer(whole):
        shown = [index for index in range(*found.span()) if not whole[index].isspace()]
        if not shown:
            continue
        start, end = shown[0], shown[-1] + 1
        base, size = sorted(base_and_size(shown[len(shown) * n // 4]) for n in (1, 2, 3))[1]
        text = whole[start:end]
        for mark in reversed(list(_NOTE_MARK.finditer(text))):
            if base_and_size(start + mark.start(1))[0] > base + _RAISED * size:
                asides.add(NUMBERS, mark[1])
                text = text[: mark.start(1)].rstrip() + text[mark.end(1) :]
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = _LIGATURE.sub(lambda each: unicodedata.normalize("NFKC", each[0]), re.sub("[\ufffe\x02]", "-", text))
        left, right = page.get_charbox(start, loose=True)[0], page.get_charbox(end - 1, loose=True)[2]
        yield Line(text, number, min(left, right), max(left, right), base, round(size, 1) or 1)
