"""Two accounts share a folder. Only root can act as both."""

import fcntl
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from arpad import disk

ANN, BO, CLUB = 60001, 60002, 60003
GAMES = "date,home,away,home_score,away_score\n2024-03-13,Ann,Bo,3,1\n2024-03-14,Bo,Cy,0,2\n"

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other accounts")


@contextmanager
def account(user):
    """Acts as a member of the club, whose own group is another and whose new files only they can write."""
    groups, umask = os.getgroups(), os.umask(0o022)
    os.setgroups([CLUB])
    os.setresgid(user, user, 0)
    os.setresuid(user, user, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)
        os.setresgid(0, 0, 0)
        os.setgroups(groups)
        os.umask(umask)


def share(path, mode=0o660):
    os.chown(path, ANN, CLUB)
    path.chmod(mode)


@pytest.fixture
def folder(run, write, monkeypatch):
    """The club's folder. Each command is first run elsewhere, as other accounts may be unable to import modules."""
    write(GAMES)
    write("date,home,away,outcome,odds,stake\n2024-03-13,Ann,Bo,home,2,10\n", "bets.csv")
    for command in ["add games.csv Cy Ann 1-0", "settle bets.csv games.csv", *["rate games.csv --state s.json"] * 2]:
        assert run(*command.split()).status == 0
    with tempfile.TemporaryDirectory() as name:
        share(Path(name), 0o770)
        monkeypatch.chdir(name)
        Path("games.csv").write_text(GAMES)
        share(Path("games.csv"))
        yield Path(name)


@needs_root
@pytest.mark.parametrize("is_from_0_2", [False, True])
def test_two_accounts_take_turns_to_add(run, folder, is_from_0_2):
    for turn, user in enumerate([ANN, BO, ANN, BO]):
        with account(user):
            added = run("add", "games.csv", "Cy", "Ann", f"{turn}-1")
        assert added.status == 0, added.err
        for name in [".arpad.lock", ".games.csv.edits"] if is_from_0_2 and not turn else []:
            os.chown(name, ANN, ANN)
            (folder / name).chmod(0o644)
    assert (folder / "games.csv").read_text().count("Cy,Ann") == 4
    for name in ("games.csv", ".games.csv.edits"):
        assert ((folder / name).stat().st_gid, (folder / name).stat().st_mode & 0o777) == (CLUB, 0o660)


@needs_root
def test_two_accounts_keep_one_ledger_and_one_state(run, folder):
    (folder / "bets.csv").write_text("date,home,away,outcome,odds,stake\n")
    with account(ANN):
        assert run("rate", "games.csv", "--state", "s.json").status == 0
    share(folder / "bets.csv")
    share(folder / "s.json")
    for user in (BO, ANN, BO):
        with account(user):
            with (folder / "bets.csv").open("a") as bets:
                bets.write("2024-03-13,Ann,Bo,home,2,10\n")
            assert run("settle", "bets.csv", "games.csv").status == 0
            assert run("rate", "games.csv", "--state", "s.json").status == 0
    assert (folder / "bets.csv").read_text().count("won") == 3


@needs_root
def test_a_lock_file_that_cannot_be_written_still_keeps_others_out(folder):
    (lock := folder / ".arpad.lock").touch(0o644)
    with account(BO), disk.locked(lock), lock.open() as other, pytest.raises(BlockingIOError):
        fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_a_lock_is_re_entrant_and_keeps_other_threads_out(tmp_path):
    (count := tmp_path / "count").write_text("0")

    def add_one(_):
        with disk.locked(tmp_path / "lock"):
            with disk.locked(tmp_path / "lock"):
                seen = int(count.read_text())
            count.write_text(str(seen + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(100)))
    assert count.read_text() == "100"
