"""Whether reading more of an input would mean waiting for it."""

import array
import select
import sys
from pathlib import Path

from corefcli.files.lines import STANDARD_STREAM

_LEAST_BYTES = 16  # fewer may be only the blank lines after a document


def can_read_ahead(source: Path) -> bool:
    return has_more_waiting() if source == STANDARD_STREAM else source.is_file() or source.is_dir()


def has_more_waiting() -> bool:
    """True also at its end. A program that writes one document and awaits the result leaves nothing waiting."""
    if sys.platform == "win32" or sys.stdin is None:
        return False
    import fcntl
    import termios

    waiting = array.array("i", [0])
    try:
        if sys.stdin.isatty() or not select.select([sys.stdin], [], [], 0)[0]:
            return False
        fcntl.ioctl(sys.stdin, termios.FIONREAD, waiting)
    except (OSError, ValueError):
        return False
    return not 0 < waiting[0] < _LEAST_BYTES
