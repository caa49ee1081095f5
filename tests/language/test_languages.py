"""Each language's data file, and the rules that read it."""

import json
import re

import pytest

import corefcli
from corefcli import language
from corefcli.cast.quotations import find_quotations
from corefcli.language import DATA, language_of
from corefcli.language.genre import features, is_fiction
from corefcli.language.identification import identify
from corefcli.language.names import parse_name, related
from corefcli.render.surface import Surface
from tests.formats.support import read

WITH_CASTS = "en de fr es it pt nl no nn ru pl".split()


@pytest.mark.parametrize("code", sorted(path.stem for path in DATA.glob("*.toml")))
def test_every_file_loads(code):
    own = language_of(code)
    assert own.name != code
    assert code not in WITH_CASTS or (own.pronouns and own.titles and own.speech_verbs and own.chapters)


def test_a_new_language_is_one_file(tmp_path, monkeypatch, saved):
    (tmp_path / "eo.toml").write_text(
        'name = "Esperanto"\nabbreviations = "sro"\nchapters = "ĉapitro"\n'
        '[pronouns]\nfeminine = "ŝi"\n[titles]\nmen = "sinjoro sro"\n',
        "utf-8",
    )
    monkeypatch.setattr(language, "DATA", tmp_path)
    monkeypatch.setattr("corefcli.language.identification.language_of", language_of.__wrapped__)
    text = "Ĉapitro 1\n\nAna vidis Sro. Bel. Ŝi ridis, kaj ŝi foriris."
    spans = [[[m.start(), m.end()] for m in re.finditer("Ana|[Ŝŝ]i", text)]]
    (document,) = corefcli.read(saved(json.dumps({"text": text, "char_clusters": spans})), language="eo")
    assert document.sentences[1] == ("Ana", "vidis", "Sro.", "Bel", ".")
    assert document.cast == (corefcli.Character(name="Ana", aliases=("Ana",), pronouns="she/her", mentions=3),)
    assert document.rows()[0]["chapter"] == "Ĉapitro 1"


@pytest.mark.parametrize(
    ("code", "marked"),
    [
        ("en", "[— Come in,] said Ann.\n\n[— I will.]"),
        ("en", "[”Come in,”] said Ann."),
        ("en", "He had a plan — a poor one — and left."),
        ("fr", "[« Entre, papa. »] Il entra."),
        ("fr", "[— C'est moi,] dit Mathilde. [Où allez-vous ?]"),
        ("de", "[»Komm«], sagte sie. [„Nein“], sagte er."),
        ("es", "[—Ven] —dijo Ana—. [Es tarde.]"),
        ("es", "[-Aquí] -dijo el ciego[- está mi casa.]"),
        ("pt", "[-Aqui] -disse-lhe o cego[- fica a casa.]"),
        ("ru", "[— Иди сюда,] — сказала Анна. [— Уже поздно.]"),
        ("ja", "[「おいで」]と彼女は言った。"),
    ],
)
def test_quotations(saved, code, marked):
    (document,) = read(saved("*\n\n" + re.sub(r"[\[\]]", "", marked)), may_be_text=True, language=code)
    surface = Surface(document, False)
    spans = (surface.characters(span) for span in find_quotations(document.sentences, document.language))
    assert [surface.text[start:end] for start, end in spans] == re.findall(r"\[(.*?)\]", marked)


@pytest.mark.parametrize(
    ("code", "text", "words"),
    [
        ("fr", "L'homme dit qu'Anne et M. Roux part ?", "L' homme dit qu' Anne et M. Roux part ?"),
        ("de", "Am 3. Mai kam Dr. Roth.", "Am 3. Mai kam Dr. Roth ."),
        ("zh", "她喜欢我的朋友。", "她 喜欢 我 的 朋友 。"),
        ("en", "I don't.", "I do n't ."),
    ],
)
def test_words(saved, code, text, words):
    assert [" ".join(each) for each in next(corefcli.read(saved(text), language=code)).sentences] == [words]


@pytest.mark.parametrize(
    ("code", "first", "second"),
    [("ru", "Базаров", "Евгения Базарова"), ("pl", "Wokulski", "pana Wokulskiego"), ("fr", "Roux", "M. Paul Roux")],
)
def test_the_forms_of_a_name_are_related(code, first, second):
    assert related(*(parse_name(each, language_of(code)) for each in (first, second)))


@pytest.mark.parametrize(
    "text",
    [
        "great product, fast delivery",
        "Dolce vita!",
        "Nok Sirin (Thai: นก ศิริน ช่างทอง), born 1990, is a martial arts teacher.",
        "Jean-Luc Picard, La Barre",
        "see https://de.example/der/die/das",
        "",
    ],
)
def test_short_english_stays_english(text):
    assert identify(text).code == "en"


def test_a_capital_that_only_opens_sentences_makes_no_name():
    polish = language_of("pl").in_text([["Kobieta", "wstała"], ["Ta", "kobieta", "to", "Marta"], ["jej", "mąż"]])
    assert [bool(parse_name(each, polish)) for each in ("Kobieta", "Mąż Marty", "Marta")] == [False, False, True]


def test_a_language_with_no_he_or_she_can_still_be_fiction():
    words = (
        '" Kenapa kau diam ? " tanya Sari pelan , lalu dia menatap aku lama sekali dan tersenyum sedih .'.split() * 8
    )
    assert features(words, language_of("id"))[-4] == features(words, language_of("xx"))[-4]
    assert is_fiction(words, language_of("id"))


@pytest.mark.parametrize(("times", "is_name"), [(1, True), (2500, False)])
def test_in_a_book_a_rare_word_that_only_opens_sentences_is_no_name(times, is_name):
    italian = language_of("it").in_text([["Levami", "la", "voglia", "."], *[["Ecco", "qui", "Lucia", "."]] * times])
    assert bool(parse_name("Levami", italian)) == is_name and parse_name("Lucia", italian)
