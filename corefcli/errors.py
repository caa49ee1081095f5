"""The faults that a user can mend. Each is shown as one line, with no traceback."""


class CorefError(Exception):
    """A fault in what the user gave. The message is one line: the cause, then the remedy."""


class InputError(CorefError):
    """A fault in a data file, placed by file and, where there is one, line."""

    def __init__(self, file: str, line: int | None, message: str) -> None:
        super().__init__(f"{file}: {message}" if line is None else f"{file}:{line}: {message}")


class ModelError(CorefError):
    """A model, checkpoint or encoder that cannot be loaded."""


class DownloadError(ModelError):
    """An encoder that is neither on this machine nor to be had from the hub."""


def first_line(error: BaseException) -> str:
    """Another library's message, cut to fit into one of ours."""
    return str(error).strip().partition("\n")[0].rstrip(". ") or type(error).__name__
