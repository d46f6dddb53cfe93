import csv
import io
import random
import unicodedata

import polars as pl
import pytest

import arpad

HEADER = "home,away,result\n"


def names(matches):
    return sorted(arpad.rate(matches).table()["name"])


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def test_case_and_spacing_do_not_make_a_new_competitor(read):
    matches = read(HEADER + " Riverton,Oak Vale,1\nRIVERTON,Oak  Vale,1\nriverton ,Oak\u00a0Vale,0\n")
    assert names(matches) == ["Oak Vale", "Riverton"]


def test_composed_and_decomposed_accents_are_one_name(read):
    assert names(read(f"{HEADER}Ren\u00e9,Bo,1\n{unicodedata.normalize('NFD', 'René')},Bo,0\n")) == ["Bo", "René"]


def test_padding_with_nul_is_not_part_of_a_name(read):
    assert names(read(HEADER + "Ann\0,Bo,1\nAnn,Bo,0\n")) == ["Ann", "Bo"]


@pytest.mark.parametrize(("usual", "rare"), [("Riverton", "Rivertn"), ("Tim Hale", "Tom Hale")])
def test_similar_names_stay_apart_until_an_alias_merges_them(run, write, usual, rare):
    path = write(f"{HEADER}{usual},Bo,1\n{usual},Bo,1\n{rare},Bo,0\n")
    assert names(path) == sorted(["Bo", usual, rare])
    (doubt,) = run("check", path, "--format", "csv").rows
    assert (doubt["line"], doubt["kind"]) == ("4", "similar names")
    assert usual in doubt["detail"]
    assert rare in doubt["detail"]
    merged = run("rate", path, "--aliases", write(f"alias,name\n{rare},{usual}\n", "aliases.csv"), "--format", "csv")
    assert {row["name"]: row["matches"] for row in merged.rows} == {usual: "3", "Bo": "3"}


@pytest.mark.parametrize("name", ["NA", "null", "007", "Bosnia & Herzegovina", "Hale, Tim", "None", "1.0", "Void"])
def test_a_name_is_kept_as_written(rows, name):
    text = as_csv(["home", "away", "winner"], [name, "Bo", name], ["Bo", name, "Bo"])
    assert rows(text) == [(name, "Bo", 1), ("Bo", name, 1)]


def test_ids_tell_namesakes_apart_and_join_spellings(read):
    matches = read("home,home_id,away,away_id,result\nAnn Lee,1,Bo,3,1\nAnn Lee,2,Bo,3,1\nAnn Lee,2,Bob,3,1\n")
    table = arpad.rate(matches).table()
    assert dict(table.select("name", "matches").rows()) == {"Ann Lee (1)": 1, "Ann Lee (2)": 2, "Bo": 3}


def test_ids_are_compared_exactly(read):
    assert len(names(read("home_id,away_id,result\n007,7,1\nab,AB,0\n"))) == 4


@pytest.mark.parametrize(
    "aliases", ["alias,name\nOld,Mid\nmid,New\n", "Old;Mid\r\nMid;New\r\n", "current,former\nMid,Old\n\nNew,Mid\n"]
)
def test_aliases_follow_a_chain(read, write, aliases):
    assert names(read(HEADER + "OLD,Bo,1\nMid,Bo,1\n", aliases=write(aliases, "aliases.csv"))) == ["Bo", "New"]


@pytest.mark.parametrize(
    ("aliases", "message"),
    [("alias,name\nA,B\nB,A\n", "circle"), ("alias,name\nA,B\na,C\n", "line 2.*two new names"), ("x\n", "needs")],
)
def test_bad_aliases_are_refused(read, write, aliases, message):
    with pytest.raises(arpad.DataError, match=message):
        read(HEADER + "A,Bo,1\n", aliases=write(aliases, "aliases.csv"))


HOSTILE = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "'=1+1", "<script>", "[bold]x[/bold]", "a\x1b[31mb", 'say "hi"']


def test_csv_output_cannot_be_a_formula_yet_reads_back_the_same(run, tmp_path):
    pl.DataFrame({"home": HOSTILE[:4] + HOSTILE[5:], "away": "Bo", "result": 1}).write_parquet("games.parquet")
    assert run("history", "games.parquet", "--output", "history.csv").status == 0
    with (tmp_path / "history.csv").open(newline="", encoding="utf-8-sig") as file:
        assert not [row["home"] for row in csv.DictReader(file) if row["home"].startswith(tuple("=+-@\t\r"))]
    assert arpad.read("history.csv").table()["home"].to_list() == HOSTILE[:4] + HOSTILE[5:]


def test_a_table_of_hostile_names_serves_as_starting_ratings(run, write):
    path = write(as_csv(["home", "away", "result"], ["=1+1", "@cmd", 1]))
    assert run("rate", path, "--set", "k=20", "--output", "table.csv").status == 0
    ratings = arpad.Ratings("classic", initial="table.csv")
    assert (ratings["=1+1"], ratings["@cmd"]) == (1510, 1490)


def test_hostile_names_stay_text_in_the_terminal(run, write):
    shown = run("rate", write(as_csv(["home", "away", "result"], *([name, "Bo", 1] for name in HOSTILE)))).out
    assert "[bold]x[/bold]" in shown
    assert "<script>" in shown
    assert "\x1b[31m" not in shown


@pytest.mark.parametrize("count", [5, 30_000])
def test_a_large_table_keeps_every_name_in_its_row(count):
    pool = [f"Player number {number}" for number in range(count)]
    home = random.Random(1).choices(range(count), k=140_000)
    sides = {"home": [pool[each] for each in home], "away": [pool[each - 1] for each in home[:-1]] + ["Late"]}
    mate = [None if row % 3 else f"Mate {row % 7}" for row in range(len(home))]
    table = pl.DataFrame(sides | {"home_2": mate})
    assert arpad.read(table.with_columns(result=1)).table().select(table.columns).equals(table)


def test_a_side_past_the_limit_is_refused():
    team = [f"P{number}" for number in range(31)]
    seats = {"home": team[0]} | {f"home_{seat}": name for seat, name in enumerate(team[1:], 2)}
    for row in (seats, {"home": team}):
        with pytest.raises(arpad.DataError, match="limit of 30"):
            arpad.read([row | {"away": "Q", "result": 1}])
    with pytest.raises(arpad.DataError, match="1 to 30 members"):
        arpad.Ratings().record(team, "Q", result=1)
