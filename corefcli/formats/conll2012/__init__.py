"""CoNLL-2012: a word on each line, with coreference brackets in the last column."""

from corefcli.document import Format
from corefcli.formats.conll2012.reader import read_conll2012
from corefcli.formats.conll2012.syntax import BEGIN
from corefcli.formats.conll2012.writer import Conll2012Writer, count_extras
from corefcli.formats.format import FileFormat

FORMAT = FileFormat(
    name=Format.CONLL2012,
    suffix=".conll",
    suffixes=r"\.conll(-?2012)?|\.\w+_conll",
    first_line=BEGIN,
    read=read_conll2012,
    writer=lambda options: Conll2012Writer(options.omissions),
    count_extras=count_extras,
)
