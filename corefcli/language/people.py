"""English names of people: titles, nicknames, and the name within a phrase such as "my dear Miss Lee"."""

import re
from functools import lru_cache
from typing import NamedTuple

from corefcli.language.pronouns import is_pronoun

MALE, FEMALE = "he/him", "she/her"

# Each group is the spellings of one title. One person does not have two titles of the first two lists.
_MEN = "mr mister monsieur m herr signor señor senor mistah, sir, lord, master, king, prince, duke, count, baron"
_WOMEN = (
    "mrs madame mme madam frau signora señora mistress missus mis, miss mademoiselle mlle fräulein signorina, "
    "lady dame, queen, princess, duchess, countess, baroness"
)
_KINSMEN, _KINSWOMEN = (
    "uncle, father papa, brother, don, squire, marquis, earl",
    "aunt auntie, mother mamma, sister, ms",
)
_CALLINGS = (
    "dr doctor, captain capt, colonel col, major, general, lieutenant lt, sergeant, admiral, inspector, "
    "professor prof, judge justice, reverend rev, cousin, president, senator, governor, nurse"
)


def _titles(groups: str, gender: str) -> dict[str, tuple[str, str]]:
    return {word: (group.split()[0], gender) for group in groups.split(", ") for word in group.split()}


_EXCLUSIVE = _titles(_MEN, MALE) | _titles(_WOMEN, FEMALE)
TITLES = _EXCLUSIVE | _titles(_KINSMEN, MALE) | _titles(_KINSWOMEN, FEMALE) | _titles(_CALLINGS, "")

KINSHIP = frozenset(["uncle", "aunt", "brother", "sister", "cousin"])  # which go with any other title

_NICKNAMES = (
    "abigail abby, albert bert bertie, alexander alec alex sandy, alfred alf fred, andrew andy, "
    "ann anne anna annie nan nancy, anthony tony, barbara babs, benjamin ben, caroline carrie, "
    "catherine katherine katharine kate katie kathy cathy kitty kit, charles charlie charley, charlotte lottie, "
    "christopher chris kit, daniel dan danny, david dave davy, dorothy dorothea dolly dot dora, "
    "edward ed eddie ned ted teddy, eleanor ellen helen nell nellie nelly nora, "
    "elizabeth eliza lizzy lizzie liz beth betsy betty bess bessie, emily em emmy, frances fanny fannie fran, "
    "francis frank, frederick fred freddy, george georgie, harriet hattie hetty, henry harry hal, "
    "isabella bella belle, james jim jimmy jamie, jane jenny, john jack johnny, joseph joe joey, "
    "josephine jo josie, laurence lawrence larry laurie, "
    "margaret maggie meg madge peggy, martha patty mattie, mary molly polly, "
    "matthew matt, michael mike mick, nicholas nick, patrick pat, peter pete, philip phil, rebecca becky, "
    "richard dick rick, robert bob bobby rob robin, samuel sam sammy, sarah sally, sophia sophy sophie, "
    "stephen steve, susan sue susie susy, theodore theo ted teddy, thomas tom tommy, timothy tim, "
    "william will willie willy bill billy"
)
_NICKNAME_GROUPS = [frozenset(group.split()) for group in _NICKNAMES.split(", ")]

_BEFORE_A_NAME = frozenset(
    "the this that my our your his her their own dear dearest darling poor old young little good sweet honest "
    "unfortunate unhappy late fair pretty friend oh o but".split()
)
_NO_NAMES = _BEFORE_A_NAME | {"why", "well", "and", "yes", "no", "now", "come", "heaven", "heavens", "people"}
_PARTICLES = frozenset(["de", "des", "du", "da", "di", "la", "le", "van", "von", "der", "del", "of"])
_AFTER_A_NAME = re.compile(r" (?:[,(;:]|who|whom|whose|himself|herself)(?: |$).*| ['’]s?$")
_LONGEST_NAME = 6  # words


class PersonName(NamedTuple):
    title: str  # in its first spelling; empty if there is none
    words: tuple[str, ...]  # in lower case; empty for a bare title such as "the Colonel"

    @property
    def gender(self) -> str:
        return TITLES[self.title][1] if self.title else ""


def name_within(phrase: str) -> list[str]:
    """The words of the proper name that a phrase is, once its trimmings are gone; none if it is no name."""
    words = [word for word in _AFTER_A_NAME.sub("", phrase).split() if word not in ("_", ".", "-")]
    while words and words[0].lower() in _BEFORE_A_NAME and (len(words) > 1 or words[0].islower()):
        words.pop(0)
    if not words or len(words) > _LONGEST_NAME or not words[-1][0].isupper():
        return []
    if len(words) == 1 and (is_pronoun(words[0]) or words[0].lower() in _NO_NAMES):
        return []
    others = (word for index, word in enumerate(words) if not word[0].isupper() and (index or word not in TITLES))
    return words if _PARTICLES.issuperset(others) else []


@lru_cache(maxsize=8192)
def parse_name(phrase: str) -> PersonName | None:
    """A bare "Sir" or "Mother" is no name, as it means someone else in each mouth."""
    words = [word.lower().rstrip(".") for word in name_within(phrase)]
    title = ""
    while words and words[0] in TITLES:
        title = title or TITLES[words[0]][0]
        words.pop(0)
    words = [word for word in words if word not in _PARTICLES]
    return PersonName(title, tuple(words)) if words or (title and phrase[:4].lower() == "the ") else None


def titles_clash(first: str, second: str) -> bool:
    return first != second and first in _EXCLUSIVE and second in _EXCLUSIVE


@lru_cache(maxsize=8192)
def forms_of_given_name(word: str) -> tuple[str, ...]:
    return tuple(sorted({word}.union(*(group for group in _NICKNAME_GROUPS if word in group))))


def same_given_name(first: str, second: str) -> bool:
    """Whether they are equal, or one is the other's initial or common nickname."""
    return first == second[0] or second == first[0] or second in forms_of_given_name(first)


def names_clash(first: PersonName, second: PersonName) -> bool:
    """Mrs. and Miss Hale are two people, and so are Ann and Eve Hale."""
    both_full = len(first.words) > 1 and len(second.words) > 1
    return titles_clash(first.title, second.title) or (both_full and not related(first, second))


def shortens(short: PersonName, full: PersonName) -> bool:
    """Whether all the words of one name are in the other, in order."""
    if not short.words:
        return short.title == full.title
    rest = iter(full.words)
    return len(short.words) <= len(full.words) and all(any(same_given_name(a, b) for b in rest) for a in short.words)


def related(first: PersonName, second: PersonName) -> bool:
    return shortens(first, second) or shortens(second, first)


def agree_in_title(first: PersonName, second: PersonName) -> bool:
    """A bare surname is that of the man, so "Hale" is no shortening of "Mrs. Hale"."""
    short, full = sorted((first, second), key=lambda name: (len(name.words), bool(name.title)))
    return short.title == full.title or (not short.title and (full.gender != FEMALE or short.words != full.words[-1:]))
