"""CorefUD: CoNLL-U with coreference brackets in the MISC column."""

import re

from corefcli.document import Format
from corefcli.formats.corefud.extras import count_extras
from corefcli.formats.corefud.reader import read_corefud
from corefcli.formats.corefud.writer import CorefudWriter
from corefcli.formats.format import FileFormat

FORMAT = FileFormat(
    name=Format.COREFUD,
    suffix=".conllu",
    suffixes=r"\.conllu|\.corefud",
    first_line=re.compile(r"#\s*(newdoc\b|sent_id\s*=|global\.Entity\s*=)|(1|1-\d+|0\.1)(\t[^\t]*){9}$"),
    read=read_corefud,
    writer=lambda options: CorefudWriter(options.omissions),
    count_extras=count_extras,
)
