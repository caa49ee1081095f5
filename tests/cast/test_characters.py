import json

import pytest

import corefcli
from corefcli.language import ENGLISH
from corefcli.language.names import gender_of, parse_name
from corefcli.meic.memory.identity import Identity, signs_of
from tests.cast.support import chains, resolved

PAUSE = " The day went by, and then another day went by, and then a third one. "


def tale(*sentences):
    return PAUSE.join(sentences)


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("my dear Miss Lee", ("miss", ("lee",))),
        ("Madame de Vere , who sang", ("mrs", ("vere",))),
        ("the Mock Heron", ("", ("mock", "heron"))),
        ("the Colonel", ("colonel", ())),
        ("Ann 's", ("", ("ann",))),
        *((phrase, None) for phrase in ("Sir", "Ann and Eve", "Ann 's son", "Everybody", "the man", "")),
    ],
)
def test_the_name_within_a_phrase(phrase, name):
    assert (found := parse_name(phrase, ENGLISH)) is name is None or found[:2] == name


def test_an_entity_that_drifts_is_cut_at_each_name(tmp_path):
    text = tale("[The Stoat|0] ran.", "[It|0] hid.", "[The Heron|0] flew.", "[She|0] fished.", "[The Stoat|0] slept.")
    assert list(chains(resolved(tmp_path, text)).values()) == [["The Stoat", "It", "The Stoat"], ["The Heron", "She"]]


def test_the_forms_of_a_name_are_one_character_and_a_family_is_several(tmp_path):
    names = [
        "Mr. Hale",
        "Hale",
        "Mr. John Hale",
        "Mrs. Hale",
        "Miss Margaret Hale",
        "Maggie",
        "Margaret",
        "Miss Eve Hale",
    ]
    text = tale(*(f"[{name}|{number}] came." for number, name in enumerate(names)))
    groups = [names[:3], ["Mrs. Hale"], names[4:7], ["Miss Eve Hale"]]
    assert list(chains(resolved(tmp_path, text)).values()) == groups


def test_a_name_that_two_characters_share_stays_where_the_model_put_it(tmp_path):
    text = tale(
        *(
            f"[{name}|{n}] came."
            for n, full in enumerate(["Miss Ann Lee", "Miss Eve Lee"])
            for name in (full, "Miss Lee")
        )
    )
    assert list(chains(resolved(tmp_path, text)).values()) == [
        ["Miss Ann Lee", "Miss Lee"],
        ["Miss Eve Lee", "Miss Lee"],
    ]


def test_a_narrator_is_one_character_and_a_missed_name_is_found(tmp_path):
    record = resolved(tmp_path, tale("[I|0] met [Okoro|1].", "[I|2] left.", "Then Okoro left [me|3]."))
    assert chains(record) == {"the narrator": ["I", "I", "me"], "Okoro": ["Okoro", "Okoro"]}


def test_without_the_pass_the_links_stay(tmp_path):
    record = resolved(tmp_path, "[Ann|0] met [Bob|0]. [Ann|1] left.", cast_from=10**9)
    assert record["clusters"] == [[[0, 0], [2, 2]], [[4, 4]]]


def test_what_an_entity_has_shown_counts_for_and_against_a_link():
    def evidence(shown, text, times=20):
        identity = Identity(ENGLISH)
        for _ in range(times):
            identity.add(signs_of(shown, shown.lower() in ("i", "she"), True, ENGLISH))
        return identity.evidence(signs_of(text, text.lower() in ("i", "he", "she"), True, ENGLISH))

    assert 0 < evidence("Mr. Hale", "Hale", 1) < evidence("Mr. Hale", "Hale")
    assert evidence("the Stoat", "the Heron") < evidence("Mrs. Hale", "Ann") < 0 == evidence("Hale", "Mrs. Hale")
    assert max(evidence("she", "he"), evidence("Mrs. Hale", "he"), evidence("I", "she"), evidence("Rex", "I")) < 0
    assert evidence("I", "I") > 0 == evidence("she", "she")


def test_a_short_text_is_left_to_the_model(tmp_path):
    text = "[Ann|0] came. [Ann|1] left."
    assert [len(resolved(tmp_path, text, cast_from=words)["clusters"]) for words in (6, 7)] == [1, 2]


VISIT = (
    "[I|0] knocked, and [I|0] waited. [Hal|1] came out.\n\n“Is that so, [Peg|0]?” said [Hal|1].\n\n“Yes.”\n\n"
    "“Who pays?” [I|0] asked.\n\n“Not [you|0], [Mr. Ames|0],” said [Hal|1].\n\n[She|0] laughed. [I|0] left.\n\n"
)


def test_the_narrator_has_the_name_that_answers_him_and_holds_no_one_else(tmp_path):
    record = resolved(tmp_path, VISIT * 2)
    assert set(chains(record)["Mr. Ames"]) == {"I", "you", "Mr. Ames"}
    assert record["entity_pronouns"][record["names"].index("Mr. Ames")] == "he/him"


@pytest.mark.parametrize("name", ["Elizabeth", "Margaret", "Orla"])
def test_the_narrator_has_the_name_that_is_said_to_her(tmp_path, name):
    visit = f"[I|0] knocked. [Hal|1] came.\n\n“Come in, [{name}|2],” said [Hal|1] to [me|0].\n\n[I|0] went in.\n\n"
    assert set(chains(resolved(tmp_path, visit * 2))[name]) == {"I", "me", name}


def test_the_first_word_of_a_kings_name_is_not_his_namesake(tmp_path):
    record = resolved(tmp_path, tale("[Otto|0] read of [Otto the Third|1].", "[Otto|0] slept."))
    assert chains(record)["Otto"] == ["Otto", "Otto"]


def test_the_alias_i_renames_only_the_narrator(cli, saved, tmp_path):
    before = chains(resolved(tmp_path, VISIT * 2 + "“[I|1] am off,” said [Hal|1]."))
    after = chains(json.loads(cli("convert", tmp_path / "out.jsonl", "--cast", saved("Sam Ames, I")).out))
    assert after == {"Sam Ames" if name == "Mr. Ames" else name: own for name, own in before.items()}


def test_they_finds_a_pair_which_knows_its_members(cli, tmp_path):
    record = resolved(tmp_path, "[Tom|0] and [Mary|1] came. [They|2] sat, and [they|2] ate.", cast_from=10**9)
    assert chains(record)["Tom and Mary"] == ["Tom and Mary", "They", "they"]
    assert (record["names"], record["split_antecedents"]) == (["Tom and Mary", "Tom", "Mary"], [[1, 2], [], []])
    cli("convert", tmp_path / "out.jsonl", tmp_path / "out.conllu")
    (document,) = corefcli.read(tmp_path / "out.conllu")
    assert [(each.kind, each.antecedent, each.anaphor) for each in document.relations] == [
        ("SplitAnte", 1, 0),
        ("SplitAnte", 2, 0),
    ]
    assert [each.name for each in document.cast] == ["Tom", "Mary"]
    again = cli("convert", tmp_path / "out.conllu", "--to", "jsonlines")
    assert (json.loads(again.out)["split_antecedents"], "split" in again.err) == ([[1, 2], [], []], False)


def test_a_group_is_no_character_and_ends_with_its_scene(tmp_path):
    record = resolved(
        tmp_path, "[Mates|0], [we|0] sail, and [we|0] row." + PAUSE * 40 + "[We|0] dined, and [they|0] sang."
    )
    assert list(chains(record).values()) == [["Mates", "we", "we"], ["We", "they"]]
    assert next(corefcli.read(tmp_path / "out.jsonl")).cast == ()


def test_a_pronoun_leaves_someone_who_is_long_gone(tmp_path):
    text = "[Mr. Orr|0] left. [He|0] never came back." + PAUSE * 120 + "[Mr. Pike|1] woke. [He|0] rang for [his|0] tea."
    assert chains(resolved(tmp_path, text)) == {"Mr. Orr": ["Mr. Orr", "He"], "Mr. Pike": ["Mr. Pike", "He", "his"]}


CALL = "“Sit down, [Nora|1],” said [Mr. Pike|2].\n\n“Never,” said [{}|0].\n\n" + PAUSE * 4 + "\n\n"


@pytest.mark.parametrize(
    ("other", "times", "is_one"), [("Mrs. Pike", 2, True), ("Mrs. Pike", 1, False), ("Ivy Orr", 2, False)]
)
def test_a_name_that_is_only_spoken_goes_to_the_one_who_answers(tmp_path, other, times, is_one):
    assert len(chains(resolved(tmp_path, CALL.format(other) * times))) == 3 - is_one


def test_a_diminutive_and_a_bare_rank_name_their_bearers(tmp_path):
    text = tale("[Mr. Briggs|0] sat.", "[Briggsy|1] slept.", "[The Colonel|2] came.", "“Tea, [Colonel|3]?”")
    assert sorted(map(len, chains(resolved(tmp_path, text)).values())) == [2, 2]


@pytest.mark.parametrize(
    ("phrase", "gender"),
    [
        ("the young girl", "she/her"),
        ("her mother 's butler", "he/him"),
        ("the man with a wife", "he/him"),
        ("a boy and a girl", ""),
    ],
)
def test_a_description_shows_its_gender(phrase, gender):
    assert gender_of(phrase, ENGLISH) == gender


@pytest.mark.parametrize(("described", "count"), [("his wife", 1), ("his sister", 2)])
def test_a_first_name_joins_a_married_name_only_for_a_wife(tmp_path, described, count):
    text = tale(*[f"[Ivy Orr|0] sang. [She|0] was [{described}|0]."] * 2, "[Mrs. Orr|1] slept.")
    assert len(chains(resolved(tmp_path, text))) == count


@pytest.mark.parametrize(("pronoun", "owner"), [("They", "Mr. Orr"), ("She", "Mrs. Orr")])
def test_a_bare_surname_is_the_mans_unless_its_pronouns_are_a_womans(tmp_path, pronoun, owner):
    text = tale("[Mr. Orr|0] rode.", *[f"[Mrs. Orr|1] sang. Then, much later, [Orr|1] ran. [{pronoun}|1] fell."] * 3)
    together = [own for own in chains(resolved(tmp_path, text)).values() if "Orr" in own]
    assert len(together) == 1 and {"Mr. Orr", "Mrs. Orr"} & set(together[0]) == {owner}


def test_two_men_whom_the_narration_calls_by_different_titles_stay_apart(tmp_path):
    text = tale(*["[Mr. Orr|0] rode.", "[General Orr|0] slept."] * 10)
    assert list(chains(resolved(tmp_path, text))) == ["Mr. Orr", "General Orr"]


@pytest.mark.parametrize(("uses", "names"), [(10, ["Hob"]), (3, ["Hob", "The puppet"])])
def test_a_description_that_a_book_keeps_for_a_character_is_that_character(tmp_path, uses, names):
    text = tale(*["[Hob|0] ran. [The puppet|0] hid."] * uses, *["[The puppet|1] sang, and [he|1] slept."] * 6)
    assert list(chains(resolved(tmp_path, text))) == names


def test_one_stray_name_does_not_name_a_much_described_character(tmp_path):
    text = tale("[Wren|0] ran.", *["[The widow|0] sang."] * 40)
    assert list(chains(resolved(tmp_path, text))) == ["The widow"]


def test_my_father_is_the_one_whom_the_speaker_calls_so(tmp_path):
    call = "“Come, [papa|1],” said [Ida|0] to [Mr. Roe|1].\n\n"
    text = call * 2 + "“[My father|2] is out, and [he|2] is late,” said [Ida|0].\n\n" + PAUSE * 9
    found = chains(resolved(tmp_path, text + "\n\n“[My father|2] is in,” said [Tom|3]."))
    assert found["Mr. Roe"][-2:] == ["My father", "he"] and found["My father"] == ["My father"]
