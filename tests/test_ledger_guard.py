"""No output replaces a ledger."""

import gzip

import polars as pl
import pytest

import arpad
from arpad.betting import ledger as ledgers

BETS = "date,home,away,outcome,odds,stake\n2027-01-09,Eastquay,Cindervale,home,2.5,10\n"
GAMES = "date,home,away,result\n2027-01-09,Eastquay,Cindervale,1\n"
BACKTEST = ("backtest", arpad.SAMPLE, "--model", "classic", "--test-from", 2025)
SAVED = {
    "required columns only": BETS.encode(),
    "columns that outputs have too": BETS.replace("stake", "stake,status,bankroll,reason").encode(),
    "other headers": BETS.replace("home,away,outcome,odds", '"Home Team",AWAY_TEAM,Pick,Price').encode(),
    "units": BETS.replace("odds,stake", '"Odds (decimal, net)",Stake (EUR)').encode("utf-16"),
    "two stakes": BETS.replace("stake", "Stake (EUR),Stake (USD)").encode(),
    "a line break in a header": BETS.replace("home,", '"Home\nTeam",', 1).encode(),
    "gzip": gzip.compress(BETS.encode(), mtime=0),
    "titles": ("My bets\n\n" + BETS).encode(),
    "semicolons and a byte-order mark": BETS.removeprefix("date,").replace(",", ";").encode("utf-8-sig"),
    "UTF-16 with tabs": BETS.replace(",", "\t").encode("utf-16"),
    "carriage returns": ("Zoë\r" + BETS.replace("\n", "\r")).encode("cp1252"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("command", [(*BACKTEST, "--ledger"), ("rate", arpad.SAMPLE, "--output")], ids=lambda c: c[0])
def test_a_ledger_is_kept_however_it_is_saved(run, write, command, saved):
    ledger = write(SAVED[saved], "bets.csv")
    done = run(*command, ledger)
    assert (done.status, "is a ledger" in done.err, ledger.read_bytes()) == (2, True, SAVED[saved])


def test_a_ledger_in_a_workbook_is_kept(run, tmp_path):
    pl.read_csv(BETS.encode()).write_excel(ledger := tmp_path / "bets.xlsx", position="B3")
    before = ledger.read_bytes()
    assert (run("rate", arpad.SAMPLE, "-o", ledger).status, ledger.read_bytes()) == (2, before)
    assert [run("rate", arpad.SAMPLE, "-o", "list.xlsx").status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("report -o", "bets.html"),
        ("rate -o", "bets.md"),
        ("rate --state", "bets.csv"),
        ("check --save", "bets.toml"),
        ("check --save-aliases", "bets.csv"),
        ("tune --model classic --grid k=10,20 --save", "bets.csv"),
    ],
)
def test_no_option_writes_over_a_ledger(run, write, command, name):
    ledger, (verb, *options) = write(BETS, name), command.split()
    assert (run(verb, arpad.SAMPLE, *options, ledger).status, ledger.read_text()) == (2, BETS)


@pytest.mark.parametrize(
    "writer",
    [lambda ratings, path: ratings.save(path), arpad.publish, lambda _, path: arpad.save_model(arpad.Elo(), path)],
    ids=["save", "publish", "save_model"],
)
def test_the_library_does_not_write_over_a_ledger_even_through_a_link(write, tmp_path, writer):
    (tmp_path / "link.md").symlink_to(ledger := write(BETS, "bets.csv"))
    with pytest.raises(arpad.ArpadError, match="is a ledger"):
        writer(arpad.rate(write(GAMES)), tmp_path / "link.md")
    assert ledger.read_text() == BETS


@pytest.mark.parametrize(
    "command",
    [(*BACKTEST, "--ledger"), ("bet", arpad.SAMPLE, "--model", "classic", "--bankroll", 100, "-o")],
    ids=lambda c: c[0],
)
def test_a_list_of_bets_is_replaced_only_by_its_own_command_and_only_while_untouched(run, tmp_path, command):
    listed = tmp_path / "listed.csv"
    assert [run(*command, listed).status for _ in range(2)] == [0, 0]
    assert run("rate", arpad.SAMPLE, "-o", listed).status == 2
    listed.write_text(edited := listed.read_text() + BETS.splitlines()[1])
    assert (run(*command, listed).status, listed.read_text()) == (2, edited)


def test_a_ledger_that_bet_began_is_not_its_output(run, tmp_path):
    command = ("bet", arpad.SAMPLE, "--model", "classic", "--bankroll", 100)
    assert [run(*command, option, "bets.csv").status for option in ("--record", "-o")] == [0, 2]


def test_a_bet_that_is_saved_while_settle_works_is_kept(write, monkeypatch):
    ledger, later = write(BETS, "bets.csv"), BETS + "2027-01-16,Cindervale,Eastquay,away,3,5\n"
    encoded = ledgers.Ledger.encoded
    monkeypatch.setattr(ledgers.Ledger, "encoded", lambda self: ledger.write_text(later) and encoded(self))
    with pytest.raises(arpad.ArpadError, match="saved by another program"):
        arpad.settle(ledger, write(GAMES))
    assert ledger.read_text() == later


@pytest.mark.parametrize(
    ("headers", "filled"),
    [
        ("Odds (decimal),Stake (EUR),Profit (EUR)", {"Profit (EUR)": 15}),
        ('Price [dec],"Stake\n(€)",Profit (running)', {"Profit (running)": None, "profit": 15}),
        ("odds,Stake GBP,Odds (closing)", {"Odds (closing)": None, "profit": 15}),
    ],
)
def test_a_ledger_whose_headers_have_units_is_settled(write, headers, filled):
    ledger = write(BETS.replace("odds,stake", headers).replace(",10", ",10,"), "bets.csv")
    assert arpad.settle(ledger, write(GAMES)).table()["status", "profit"].rows() == [("won", 15)]
    assert pl.read_csv(ledger).select(*filled).row(0, named=True) == filled


def test_settle_does_not_choose_between_two_stakes(write):
    with pytest.raises(arpad.ArpadError, match="more than one column could be the stake"):
        arpad.settle(write(SAVED["two stakes"], "bets.csv"), write(GAMES))
