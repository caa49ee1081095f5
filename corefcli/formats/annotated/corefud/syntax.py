"""The columns and comments of CoNLL-U, and the attributes that CorefUD adds to them."""

import re
from dataclasses import dataclass

from corefcli.document import Source

COLUMNS = 10
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(COLUMNS)
NO_SPACE = "SpaceAfter=No"
STANDARD_FIELDS = "eid-etype-head-other"

RANGE = re.compile(r"\d+-\d+")  # the ID of a multiword token
NEWDOC = re.compile(r"\ufeff?#\s*newdoc(?:\s+id\s*=(.*)|\s.*|$)")
NEWPAR = re.compile(r"\ufeff?#\s*newpar(\s|$)")
DECLARATION = re.compile(r"\ufeff?#\s*global\.Entity\s*=\s*(\S*)")
SENTENCE_ID = re.compile(r"\ufeff?#\s*sent_id\s*=(.*)")
TEXT = re.compile(r"\ufeff?#\s*text\s*=")
SPEAKER = re.compile(r"\ufeff?#\s*speaker\s*=(.*)")
PROVENANCE = re.compile(r"#\s*corefcli\s*=(.*)")
SALIENT_ENTITIES = re.compile(r"#\s*meta::salientEntities\s*=")  # GUM's ranking of entities, by their ids
BRACKET = re.compile(r"\(([^()]+)(\))?|([^()]+)\)")
STANZA_CHAINS = "coref_chains="
STANZA_PART = re.compile(r"(unit|start|middle|end)-(?:repr-)?(id\d+)")
OTHER_COREFERENCE = re.compile(r"(?:^|\|)(ClusterId|MentionSpan|(?!coref_chains=)[Cc]oref\w*)(?:\[\d+\])?=")
LINK_ATTRIBUTES = ("Bridge=", "SplitAnte=", "Split=")  # Split is SplitAnte's old name
LINK = re.compile(r"([^,<]+)<([^,:]+)(?::([^,]*))?")  # one in the value of such an attribute


@dataclass(frozen=True)
class CorefudSource(Source):
    lines: tuple[str, ...]
    word_lines: tuple[int, ...]  # an index into `lines` for each position
    fields: str | None  # the global.Entity in force, which an earlier document may have declared

    def joins_next(self, position: int) -> bool:
        return NO_SPACE in self.lines[self.word_lines[position]]

    def multiword_token(self, position: int) -> tuple[str, int, bool] | None:
        index = self.word_lines[position]
        found = re.match(r"(\d+)-(\d+)\t([^\t]+)", self.lines[index - 1]) if index else None
        return found and (found[3], int(found[2]) - int(found[1]) + 1, NO_SPACE in self.lines[index - 1])


def split_columns(line: str) -> list[str]:
    """The cells, without the stray white space that editors leave after the last."""
    columns = line.rstrip("\r\n ").split("\t")
    while len(columns) > COLUMNS and not columns[-1].strip():
        columns.pop()
    return columns


def attribute_values(misc: str, prefix: str) -> list[str]:
    return [item.removeprefix(prefix) for item in misc.split("|") if item.startswith(prefix)]


def field_index(fields: str, *names: str) -> int | None:
    return next((index for index, name in enumerate(fields.split("-")) if name in names), None)


def id_field(fields: str) -> int | None:
    return field_index(fields, "eid", "GRP")
