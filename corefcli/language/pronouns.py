"""English pronouns. A new model starts from the first two lists, and stores its own copy of them."""

# Appendix C of MEIC-DT, which leaves out "it".
ENGLISH_PRONOUNS = (
    *("i", "me", "my", "mine", "myself", "you", "your", "yours", "yourself", "yourselves"),
    *("he", "him", "his", "himself", "she", "her", "hers", "herself", "its", "itself"),
    *("we", "us", "our", "ours", "ourselves", "they", "them", "their", "themselves", "that", "this"),
)
# In the order of `document.Pronoun`, from 1.
ENGLISH_PRONOUN_CLASSES = (
    ("i", "me", "my", "mine", "myself"),
    ("you", "your", "yours", "yourself", "yourselves", "thou", "thee", "thy", "thine", "thyself", "ye"),
    ("he", "him", "his", "himself"),
    ("she", "her", "hers", "herself"),
    ("we", "us", "our", "ours", "ourselves"),
    ("they", "them", "their", "theirs", "themselves"),
    ("it", "its", "itself"),
)

FIRST_PERSON, SECOND_PERSON = map(frozenset, ENGLISH_PRONOUN_CLASSES[:2])

# How an entity is spoken of, by the words that show it.
_THIRD_PERSON = {"he/him": 2, "she/her": 3, "they/them": 5, "it/its": 6}
PRONOUN_SETS = {word: label for label, index in _THIRD_PERSON.items() for word in ENGLISH_PRONOUN_CLASSES[index]}

_STAND_INS = (
    "these those here there then who whom whose which what one ones oneself both each all any some none either neither "
    "other others another many few several two three four five six seven eight nine ten em 'em 's ya"
)
_INDEFINITES = (start + end for start in ("every", "some", "any", "no") for end in ("body", "one", "thing", "where"))
_NAMELESS = frozenset(ENGLISH_PRONOUNS).union(*ENGLISH_PRONOUN_CLASSES, _STAND_INS.split(), _INDEFINITES)
_ACRONYMS = ("US", "WHO", "IT")


def is_pronoun(text: str) -> bool:
    """In the wide sense: a word that stands for an entity, and says nothing of which."""
    return text.lower() in _NAMELESS and text not in _ACRONYMS
