"""e2e-coref's jsonlines: a JSON object on each line for each document."""

import re

from corefcli.document import Format
from corefcli.formats.format import FileFormat
from corefcli.formats.jsonlines.reader import read_jsonlines
from corefcli.formats.jsonlines.writer import JsonlinesWriter, count_extras

FORMAT = FileFormat(
    name=Format.JSONLINES,
    suffix=".jsonlines",
    suffixes=r"\.jsonl|\.jsonlines|\.ndjson",
    # Indented, cut-off and quoted JSON match too, so that the reader can say what is wrong with them.
    first_line=re.compile(r"""(.*[{,])?\s*["']+(sentences|clusters|doc_key)["']+\s*:\s*([-\[{"'\d]|null|$)"""),
    read=read_jsonlines,
    writer=lambda options: JsonlinesWriter(options.omissions),
    count_extras=count_extras,
)
