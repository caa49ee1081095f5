import json

SENTENCES = [["Ann", "met", "the", "cook"], ["She", "left"], ["Rain"], ["Ann", "paid", "him"]]
KEY = [[[0, 0], [4, 4], [7, 7]], [[2, 3], [9, 9]]]
RESPONSE = [[[0, 0], [7, 7]], [[2, 3], [4, 4], [9, 9]], [[5, 5]]]


def test_each_mention_and_link_is_counted_in_its_row(cli, saved):
    files = [
        saved(json.dumps({"doc_key": "a", "sentences": SENTENCES, "clusters": clusters}), name)
        for name, clusters in (("key", KEY), ("response", RESPONSE))
    ]
    tables = json.loads(cli("score", *files, "--breakdown", "--json").out)["breakdown"]
    found = {
        table: {row: [own[name] for name in ("key", "response", "recall", "precision")] for row, own in rows.items()}
        for table, rows in tables.items()
    }
    none = [0, 0, 0, 0]
    assert found == {
        "mentions_by_kind": {"pronoun": [2, 2, 100, 100], "name": [2, 2, 100, 100], "other": [1, 2, 100, 50]},
        "links_by_kind": {"pronoun": [2, 2, 50, 0], "name": [1, 1, 0, 100], "other": none},
        "links_by_distance": {"0": none, "1": [1, 1, 0, 0], "2-3": [2, 2, 50, 50], "4-10": none, "over 10": none},
    }
    assert "links by distance in sentences" in cli("score", *files, "--breakdown").out
    assert "breakdown" not in json.loads(cli("score", *files, "--json").out)
