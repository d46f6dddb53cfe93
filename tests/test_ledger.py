import csv
import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from pytest import approx

import arpad

HEADER = "date,home,away,book,market,line,outcome,odds,stake,status,profit,clv\n"
RESULTS = """date,home,away,score,close_home,close_draw,close_away
2024-03-02,Owls,Foxes,2-1,1.78125,3.6,4.8
2024-03-02,Hares,Moles,0-0,,,
2024-03-09,Foxes,Hares,3-2 OT,,,
2024-03-09,Moles,Owls,cancelled,,,
2024-03-16,Owls,Hares,,,,
"""
OWLS, HARES, FOXES = "2024-03-02,Owls,Foxes", "2024-03-02,Hares,Moles", "2024-03-09,Foxes,Hares"
# A stake of 10 at 2.5 wins 15, or half of that.
HAND_WORKED = [
    (OWLS, "result,,home", "won", 15),
    (OWLS, "result,,draw", "lost", -10),
    (HARES, "result,,draw", "won", 15),
    (HARES, "draw no bet,,home", "push", 0),
    (OWLS, "handicap,-0.5,home", "won", 15),
    (OWLS, "handicap,-0.75,home", "half-won", 7.5),
    (OWLS, "handicap,-1,home", "push", 0),
    (OWLS, "handicap,-1.25,home", "half-lost", -5),
    (OWLS, "handicap,-1.5,home", "lost", -10),
    (OWLS, "handicap,-0.75,away", "half-lost", -5),
    (OWLS, "handicap,-1.25,away", "half-won", 7.5),
    (OWLS, "handicap,+1.25,Foxes", "half-won", 7.5),
    (HARES, "handicap,0.25,home", "half-won", 7.5),
    (HARES, "handicap,-0.25,home", "half-lost", -5),
    (OWLS, "total,2.5,over", "won", 15),
    (OWLS, "total,2.75,over", "half-won", 7.5),
    (OWLS, "total,3,under", "push", 0),
    (OWLS, "total,3.25,over", "half-lost", -5),
    (OWLS, "total,3.25,under", "half-won", 7.5),
    (OWLS, "both-score,,yes", "won", 15),
    (HARES, "both-score,,yes", "lost", -10),
    (HARES, "both-score,,no", "won", 15),
    (OWLS, "score,,2-1", "won", 15),
    (OWLS, "score,,1-2", "lost", -10),
    (FOXES, "result,,home", "lost", -10),
    (FOXES, "result,,draw", "won", 15),
    (FOXES, "moneyline,,home", "lost", -10),
    (FOXES, "draw no bet,,home", "push", 0),
    (FOXES, "handicap,-0.5,home", "lost", -10),
    (FOXES, "total,4.5,over", "lost", -10),
    ("2024-03-09,Moles,Owls", "total,2.5,over", "void", 0),
    ("2024-03-03,Foxes FC,Owls", "score,,1-2", "won", 15),
    ("2024-03-02,Foxes,Owls", "handicap,0.75,away", "half-won", 7.5),
]


def rows_of(path, **format):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"), newline=""), **format))


def test_every_market_settles_as_worked_by_hand(write):
    ledger = write(HEADER + "".join(f"{match},Shop,{bet},2.5,10,,,\n" for match, bet, *_ in HAND_WORKED), "bets.csv")
    settlement = arpad.settle(ledger, write(RESULTS), sport="football")
    assert [(row["status"], float(row["profit"])) for row in rows_of(ledger)] == [case[2:] for case in HAND_WORKED]
    totals = settlement.profits.filter(by="market", group="total").row(0, named=True)
    assert (totals["bets"], totals["turnover"], totals["profit"]) == (6, 60, 15)
    before = ledger.read_bytes()
    assert (arpad.settle(ledger, write(RESULTS)).newly_settled, ledger.read_bytes()) == (0, before)


def test_bets_on_normal_time_are_not_settled_on_the_score_after_extra_time(write):
    bets = ["handicap,-0.25,home", "total,2.5,over"]
    text = HEADER.replace("\n", ",terms\n") + "".join(f"{FOXES},Shop,{bet},2,10,,,,normal time\n" for bet in bets)
    table = arpad.settle(write(text, "bets.csv"), write(RESULTS)).table()
    assert table["status"].to_list() == ["half-lost", "open"]


def test_closing_line_value_commission_and_the_users_own_word(write):
    rows = [
        "Shop,result,,home,-108,10,open,,",
        "Betfair,result,,home,3,10,,,",
        "Shop,result,,away,5,2.32,,,",
        "Shop,result,,home,2,0,,,",
        "Shop,result,,away,5,10,cashed out,3,",
        "Shop,result,,home,6/4,10,void,,",
    ]
    table = arpad.settle(write(HEADER + "".join(f"{OWLS},{row}\n" for row in rows), "bets.csv"), write(RESULTS)).table()
    assert table["profit"].to_list() == approx([1000 / 108, 19, -2.32, 0, 3, 0], abs=1e-5)
    assert table["clv"][0] == approx(0.0812, abs=1e-4)


def test_a_bet_that_cannot_be_settled_stays_open_and_is_named(write, run):
    rows = [
        "2024-03-02,Owls,Badgers,Shop,result,,home,2,10,,,",
        f"{OWLS},Shop,corners,9.5,over,2,10,,,",
        "2024-03-16,Owls,Hares,Shop,result,,home,2,10,,,",
        "2024-03-10,Foxes,Hares,Shop,result,,home,2,10,,,",  # It may be their next meeting.
    ]
    done = run("settle", write(HEADER + "\n".join(rows), "bets.csv"), write(RESULTS), "--format", "csv")
    assert [row["status"] for row in done.rows] == ["open"] * 4
    assert ("row 2, Owls v Badgers" in done.err, "its market" in done.err, "row 4" in done.err) == (True, True, False)


def test_what_the_user_added_survives_as_a_spreadsheet_saves_it(write):
    text = (
        "My bets\r\nNote;Date;Home;Away;Market;Outcome;Odds;Stake\r\n"
        '"tip; from Zo\xeb";16.03.2024;Owls;Hares;result;home;1,9;5\r\n'
        "=1+1;02.03.2024;Owls;Foxes;1X2;1;2,25;10,50 \u20ac;extra\r\n\r\nTotal;;;;;;;=SUM(H3:H4)\r\n"
    )
    ledger = write(text.encode("cp1252"), "bets.csv")
    arpad.settle(ledger, write(RESULTS.replace("close_", "was_")))
    lines = ledger.read_bytes().decode("cp1252").split("\r\n")
    assert lines[1] == "Note;Date;Home;Away;Market;Outcome;Odds;Stake;;status;profit"
    assert lines[3] == "=1+1;02.03.2024;Owls;Foxes;1X2;1;2,25;10,50 \u20ac;extra;won;13,125"
    assert all(new.startswith(old) for new, old in zip(lines, text.split("\r\n"), strict=True))


@pytest.fixture(scope="module")
def sample():
    return arpad.rate(arpad.SAMPLE, "adaptive")


SAVED = {
    "UTF-8": ("", "utf-8", "utf-8"),
    "a byte-order mark": ("\ufeff", "utf-8", "utf-8"),
    "UTF-16": ("\ufeff", "utf-16-le", "utf-16-le"),
    "UTF-16, big end first": ("\ufeff", "utf-16-be", "utf-16-be"),
    "cp1252": ("", "cp1252", "cp1252"),
    "UTF-8 and then cp1252": ("", "utf-8", "cp1252"),
    "a byte-order mark, UTF-8 and then cp1252": ("\ufeff", "utf-8", "cp1252"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_settling_changes_no_byte_but_those_of_the_cells_that_it_fills(write, saved, end):
    mark, first, second = SAVED[saved]
    top = f'{mark}"date",home,away,outcome,odds,stake,status,profit,note\n2024-03-02,Zoë,René,1,2.50,10,{{}},5" rain\n'
    rest = '2024-03-09,"Zoë", René,home,2,5\n\n2024-03-02,Zoë,René,away,3,4,{},"wet,\nand ""cold"""\nTotal €'

    def file(won, lost):
        return top.format(won).replace("\n", end).encode(first) + rest.format(lost).replace("\n", end).encode(second)

    ledger = write(file(",", "open,"), "bets.csv")
    arpad.settle(ledger, write("date,home,away,score\n2024-03-02,Zoë,René,2-1\n"))
    assert ledger.read_bytes() == file("won,15", "lost,-4")


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "Zoë"), ("utf-16", "Łukasz"), ("utf-8-sig", "Łukasz")])
def test_a_bet_is_recorded_in_the_ledgers_own_encoding(write, encoding, name):
    text = HEADER.replace("\n", ",probability,edge,terms\r\n") + '2024-03-02,"René",Bo,Shop,result,,home,2,10,won,10'
    ledger = write(text.encode(encoding), "bets.csv")
    record_a_bet_on(name, ledger, write)
    header, old, new, _ = ledger.read_bytes().decode(encoding).split("\r\n")
    assert (old, new.split(",")[1], new.count(",")) == (text.split("\r\n")[1], name, header.count(","))


def test_a_name_that_the_ledgers_encoding_cannot_hold_is_refused(write):
    ledger = write(saved := (HEADER + "2024-03-02,René,Bo,Shop,result,,home,2,10,won,10,\n").encode("cp1252"), "b.csv")
    with pytest.raises(arpad.DataError, match=r"b\.csv: its encoding has no 'Ł'\. Save it as CSV in UTF-8"):
        record_a_bet_on("Łukasz", ledger, write)
    assert ledger.read_bytes() == saved


def record_a_bet_on(name, ledger, write):
    coming = write(f"home,away,odds_home,odds_away,sharp_home,sharp_away\n{name},Bo,2.2,1.7,2,2\n", "coming.csv")
    games = write(f"home,away,result\n{name},Bo,1\n")
    arpad.bet(games, coming, bankroll=100, model="classic", min_matches=0, record=ledger)


def test_recording_adds_each_bet_once_and_open_bets_count(sample, tmp_path):
    ledger = tmp_path / "bets.csv"
    first = arpad.bet(sample, bankroll=1000, record=ledger).table()
    rows = rows_of(ledger)
    assert list(rows[0])[:12] == HEADER.strip().split(",")
    assert [float(row["stake"]) for row in rows] == first["stake"].to_list() != []
    pl.read_csv(ledger).with_columns(odds=9.5, stake=1, book=pl.lit("Elsewhere"), mine=7).write_csv(ledger)
    edited = ledger.read_bytes()
    again = arpad.bet(sample, bankroll=1000, record=ledger)
    assert (again.table().height, ledger.read_bytes()) == (0, edited)
    assert "it is in the ledger already" in again.passed["reason"]

    alone, top = arpad.bet(sample, bankroll=1000).table(), first.row(0, named=True)
    ledger.write_text(HEADER + "2020-01-01,Far,Away,Shop,result,,home,2,600,open,,\n")
    assert arpad.bet(sample, bankroll=1000, ledger=ledger).table()["stake"].to_list() == approx(alone["stake"] * 0.4)
    ledger.write_text(HEADER + f"{top['date']},{top['home']},{top['away']},Shop,total,2.5,over,2,50,open,,\n")
    assert arpad.bet(sample, bankroll=1000, ledger=ledger).table().filter(home=top["home"], date=top["date"]).is_empty()
    ledger.write_text(HEADER + f"{top['date']},Far,Away,Shop,result,,home,2,249,open,,\n")
    assert arpad.bet(sample, bankroll=1000, ledger=ledger).table().filter(date=top["date"])["stake"].sum() == approx(1)


def test_the_ledger_and_the_backtest_agree(tmp_path):
    test = arpad.backtest(arpad.SAMPLE, "adaptive", commission=0.02).ledger
    test.drop("status", "profit", "clv", "clv_fair").write_csv(ledger := tmp_path / "bets.csv")
    table = arpad.settle(ledger, arpad.SAMPLE).table()
    assert table["profit"].to_list() == approx(test["profit"].to_list(), abs=1e-5)
    assert table["clv"].to_list() == approx(test["clv"].to_list())


def test_writers_at_once_lose_nothing_and_add_nothing_twice(sample, tmp_path):
    ledger, fixtures = tmp_path / "bets.csv", arpad.bet(sample, bankroll=1000).table().unique(["home", "away"])
    rows = pl.read_csv(arpad.SAMPLE).filter(pl.col("home_score").is_null())
    parts = [rows.filter(home=home, away=away) for home, away in fixtures["home", "away"].rows()] * 2
    with ThreadPoolExecutor(4) as pool:
        added = list(pool.map(lambda part: arpad.bet(sample, part, bankroll=1e6, record=ledger).table().height, parts))
    written = pl.read_csv(ledger)
    assert sum(added) == written.height == written.n_unique(["home", "away", "outcome"]) >= len(fixtures) > 1


def test_a_kill_while_writing_leaves_the_ledger_whole(write):
    ledger = write(text := HEADER + f"{OWLS},Shop,result,,home,2,10,,,\n", "bets.csv")
    code = "import os, sys, arpad; os.fsync = lambda _: os._exit(9); arpad.settle(*sys.argv[1:])"
    assert subprocess.run([sys.executable, "-c", code, ledger, write(RESULTS)]).returncode == 9
    assert ledger.read_text() == text
    assert arpad.settle(ledger, write(RESULTS)).newly_settled == 1


def test_nothing_else_is_written_over_a_ledger_nor_a_ledger_over_anything_else(run, write):
    ledger, other = write(text := HEADER + f"{OWLS},Shop,result,,home,2,10,,,\n", "bets.csv"), write(RESULTS)
    for command in (
        ("backtest", "--ledger", ledger),
        ("rate", "-o", ledger),
        ("bet", "--bankroll", 9, "--record", other),
    ):
        assert run(command[0], arpad.SAMPLE, "--model", "classic", *command[1:]).status == 2
    assert (ledger.read_text(), other.read_text()) == (text, RESULTS)


def test_a_bet_with_no_date_is_not_settled_on_an_earlier_meeting(write, tmp_path):
    games, ledger = "home,away,result\nAnn,Bo,1\n", tmp_path / "bets.csv"
    coming = write("home,away,odds_home,odds_away,sharp_home,sharp_away\nAnn,Bo,2.2,1.7,2,2\n", "coming.csv")
    for count in (1, 0):
        bets = arpad.bet(write(games), coming, bankroll=100, model="classic", min_matches=0, record=ledger)
        assert bets.table().height == count
    assert arpad.settle(ledger, write(games)).table()["status"].item() == "open"
    assert arpad.settle(ledger, write(games + "Ann,Bo,0\n")).table()["status"].item() == "lost"


def test_a_blank_market_goes_by_the_line_and_an_unknown_status_is_named(write):
    rows = [",-1,home,2,10,,,", ",2.5,over,2,10,Open.,,", ",,home,2,10,paid,,"]
    done = arpad.settle(write(HEADER + "".join(f"{OWLS},Shop,{row}\n" for row in rows), "bets.csv"), write(RESULTS))
    assert (done.table()["status"].to_list(), "row 4" in repr(done)) == (["push", "won", "paid"], True)


def test_a_ledger_and_quotes_in_the_results_folder_are_no_results(write, tmp_path):
    write(RESULTS)
    write(HEADER + "2024-03-16,Owls,Hares,Shop,result,,home,2,10,open,,\n", "bets.csv")
    write("date,home,away,book,market,outcome,odds\n2024-03-16,Owls,Hares,Shop,result,away,2\n", "odds.csv")
    assert len(arpad.read(tmp_path)) == 3


PARTIAL = [
    "2024-03-02,,,Shop,result,,home,2,7,,,",
    "2024-03-02,Owls,,Shop,result,,home,2,11,open,,",
    ",,Foxes,,,,,2,13,,,",
    "2024-03-02,,,,,,,,17,,,",
    "2024-03-02;Owls;Foxes;Shop;result;;home;2;19;;;",
]


@pytest.mark.parametrize("others", ["", f"{OWLS},Shop,result,,home,2,10,,,\n"])
def test_a_bet_with_a_blank_side_is_named_and_is_at_stake(write, run, others):
    notes = "March\nTotal,,,,,,,2.1,48,,,\n,,,,,,,,48,,,\n"
    ledger = write(HEADER + "\n".join(PARTIAL) + "\n" + others + notes, "bets.csv")
    done = run("settle", ledger, write(RESULTS))
    assert "5 bets are open, with 48.00 at stake" in done.err
    assert [row for row in range(1, 12) if f"row {row}, " in done.err] == [2, 3, 4, 5, 6]
    assert "row 3, Owls v ?, stays open: its away side cannot be read" in done.err
    assert all(row in ledger.read_text() for row in PARTIAL)


def test_recording_names_the_open_bets_that_cannot_be_read(sample, write, caplog):
    ledger = write(HEADER + "\n".join([*PARTIAL, f"{OWLS},Shop,corners,9.5,over,2,2,,,\n"]), "bets.csv")
    assert arpad.bet(sample, bankroll=1000, record=ledger).at_stake == 50
    assert [row for row in range(1, 12) if f"row {row}, " in caplog.text] == [2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ("ten,won,10,", "its stake cannot be read"),
        (",won,,", "needs its stake"),
        ("10,won,=I2*0.9,", "its profit cannot"),
    ],
)
def test_a_settled_bet_that_is_not_counted_is_named_and_keeps_its_cells(write, cells, said):
    ledger = write(HEADER + f"{OWLS},Shop,result,,home,2,{cells}\n", "bets.csv")
    (sentence,) = arpad.settle(ledger, write(RESULTS)).stuck()
    assert ("row 2" in sentence, said in sentence, cells in ledger.read_text()) == (True, True, True)


def test_a_decimal_comma_does_not_turn_the_odds_into_the_stake(write):
    ledger = write(f"date,home,away,outcome,odds,stake\n{OWLS},home,2,5,10\n", "bets.csv")
    with pytest.raises(arpad.DataError, match="line 2: it has more cells"):
        arpad.settle(ledger, write(RESULTS))


def test_settle_says_how_to_see_the_bets_that_it_does_not_name(run, write):
    bets = "Ann,Bo,home,2,ten,\n" * 20 + "Ann,Bo,home,2,10,cashed out\n" * 2
    command = (
        "settle",
        write("home,away,outcome,odds,stake,status\n" + bets, "bets.csv"),
        write("winner,loser\nAnn,Bo\n"),
    )
    done = run(*command)
    assert (
        "There are 2 more. The table of bets gives each one's reason, and the command prints it with --format csv"
        in " ".join((done.out + done.err).split())
    )
    reasons = [row["reason"] for row in run(*command, "--format", "csv").rows]
    assert reasons == ["its stake cannot be read"] * 20 + ["it needs its profit written in"] * 2
