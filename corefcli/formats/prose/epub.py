"""Reading an e-book as one document."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from corefcli.chunks import Chunk
from corefcli.document import Document, Format, Source
from corefcli.errors import InputError
from corefcli.files.lines import excerpt, unreadable
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.html import paragraphs_of, parse
from corefcli.formats.prose.text import read_blocks
from corefcli.formats.splitting.blocks import Block, title_of
from corefcli.formats.splitting.books import without_boilerplate

MAX_UNPACKED_BYTES = 50_000_000  # of text and markup; pictures are not unpacked

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


def read_epub(path: Path, options: ReadOptions) -> Iterator[Chunk]:
    file = str(path)
    try:
        with zipfile.ZipFile(path) as archive:
            shell = Document("", (), source=Source(Format.EPUB, file, 1))
            yield from read_blocks(without_boilerplate(_Book(archive, file).paragraphs()), shell, options)
    except _DAMAGE as error:
        raise InputError(file, None, f"not a whole EPUB file ({excerpt(str(error))}); get the file again") from None
    except OSError as error:
        raise unreadable(file, error) from None


class _Book:
    def __init__(self, archive: zipfile.ZipFile, file: str) -> None:
        self._archive, self._file, self._unpacked = archive, file, 0
        roots = _elements(self._parse("META-INF/container.xml"), "rootfile")
        package = roots[0].get("full-path", "") if roots else ""
        contents = self._parse(package)
        items = {item.get("id"): item for item in _elements(contents, "item")}
        self._paths = {id: _joined(package, item.get("href", "")) for id, item in items.items()}
        self._contents = [id for id, item in items.items() if _lists_contents(item)]
        spine = (each.get("idref") for each in _elements(contents, "itemref") if each.get("linear") != "no")
        self._pages = [self._paths.get(id, "") for id in spine if id not in self._contents]
        if not self._pages:
            raise ValueError("it lists no pages")
        self._count(sum(self._size(page) for page in self._pages))
        if "META-INF/encryption.xml" in archive.namelist():
            locked = _elements(self._parse("META-INF/encryption.xml"), "cipherreference")
            if any(unquote(each.get("uri", "")) in self._pages for each in locked):
                raise InputError(file, None, "the book is locked by DRM; get a copy that is not")

    def paragraphs(self) -> Iterator[Block]:
        """A page with no heading at its top takes its title from the table of contents."""
        titles = self._titles()
        for page in self._pages:
            blocks = list(paragraphs_of(parse(self._read(page), self._file)))
            if blocks and not any(block.chapter for block in blocks[:2]):
                blocks[0] = blocks[0]._replace(chapter=titles.get(page))
            yield from blocks

    def _titles(self) -> dict[str, str]:
        titles: dict[str, str] = {}
        for path in (self._paths[id] for id in self._contents if self._paths[id] in self._archive.namelist()):
            for entry in _elements(self._parse(path), "a", "content"):
                label = entry if entry.name == "a" else entry.find_previous("navlabel")
                target = _joined(path, entry.get("href") or entry.get("src", ""))
                titles.setdefault(target, title_of(label.get_text()) if label else "")
        return titles

    def _parse(self, name: str) -> Any:
        self._count(self._size(name))
        return parse(self._read(name), self._file)

    def _read(self, name: str) -> bytes:
        """No more than the size that the archive states, whatever it really holds."""
        with self._archive.open(name) as stream:
            return stream.read(self._size(name) + 1)

    def _size(self, name: str) -> int:
        try:
            return self._archive.getinfo(name).file_size
        except KeyError:
            raise ValueError(f"it lacks {name or 'a page'}") from None

    def _count(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise InputError(self._file, None, f"its text unpacks to more than {MAX_UNPACKED_BYTES:,} bytes; split it")


def _elements(tree: Any, *names: str) -> list[Any]:
    return [element for element in tree.find_all() if element.name.rpartition(":")[2] in names]


def _lists_contents(item: Any) -> bool:
    return "nav" in item.get("properties", "").split() or "dtbncx" in item.get("media-type", "")


def _joined(base: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(link.partition("#")[0])))
