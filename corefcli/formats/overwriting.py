"""Which files may be replaced without --overwrite: those that corefcli could have written, and so can write again."""

from contextlib import closing
from pathlib import Path

from corefcli.errors import CorefError, InputError
from corefcli.files.lines import BOM, STANDARD_STREAM, read_fragments
from corefcli.files.output import is_stream
from corefcli.formats.folders import format_held, holds_own_page
from corefcli.formats.recognition import TITLE_LINES


def check_replaceable(path: Path, remedy: str = "add --overwrite") -> None:
    if path != STANDARD_STREAM and not is_stream(path) and not _is_expendable(path):
        raise CorefError(f"{path} exists and is no coreference file, so it is not replaced; name another, or {remedy}")


def _is_expendable(path: Path) -> bool:
    return not path.is_file() or _is_blank(path) or holds_own_page(path) or format_held(path, TITLE_LINES) is not None


def _is_blank(path: Path) -> bool:
    try:
        with closing(read_fragments(path, "latin-1")) as fragments:
            return not any(line.removeprefix(BOM).strip() for line in fragments)
    except InputError:
        return False
