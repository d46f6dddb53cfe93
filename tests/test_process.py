"""What only a process of its own can show: imports, compilation and pipes."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import arpad

RECORD = (
    "import arpad, logging; logging.basicConfig(level='INFO'); print(arpad.Ratings().record('A', 'B', result=1)['A'])"
)


def python(*arguments, cwd=None, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, cwd=cwd, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def installed(tmp_path):
    """A folder with a copy of the package that has never been compiled."""
    shutil.copytree(Path(arpad.__file__).parent, tmp_path / "arpad", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numba", "numpy", "polars"}),
        (["calc", 1613, 1609, "--odds", 2, 2, "--format", "json"], {"numba", "polars"}),
        (["rate", arpad.SAMPLE], {"numba"}),
    ],
)
def test_quick_commands_import_little(arguments, unwanted):
    report = python("-X", "importtime", "-m", "arpad", *arguments).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


def test_the_engine_is_compiled_once_and_again_when_a_formula_changes(installed):
    first, second = (python("-c", RECORD, cwd=installed) for _ in range(2))
    assert (first.stdout, "Compiling" in first.stderr) == ("10.0\n", True)
    assert (second.stdout, "Compiling" in second.stderr) == ("10.0\n", False)
    formulas = installed / "arpad/models/formulas.py"
    formulas.write_text(formulas.read_text().replace("k * (result - expected)", "2 * k * (result - expected)"))
    assert python("-c", RECORD, cwd=installed).stdout == "20.0\n"


def test_a_damaged_cache_is_compiled_again(tmp_path):
    python("-c", RECORD, NUMBA_CACHE_DIR=str(tmp_path))
    (cached,) = tmp_path.rglob("*.nbc")
    whole = cached.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:2000] + bytes(64) + whole[2064:]):
        cached.write_bytes(damaged)
        again = python("-c", RECORD, NUMBA_CACHE_DIR=str(tmp_path))
        assert (again.stdout, "Compiling" in again.stderr) == ("10.0\n", True)
    assert "Compiling" not in python("-c", RECORD, NUMBA_CACHE_DIR=str(tmp_path)).stderr


def test_without_the_compiler_only_tuning_is_refused(run):
    for command in (["predict", "--model", "adaptive"], ["simulate", "--model", "nfl", "--runs", 20, "--seed", 1]):
        plain = python("-W", "error", "-m", "arpad", *command, arpad.SAMPLE, NUMBA_DISABLE_JIT="1")
        assert plain.stdout.split() == run(*command, arpad.SAMPLE).out.split()
    long_form = RECORD.replace("result=1", "result=1, home_shots=3, away_shots=1")
    assert python("-c", long_form, NUMBA_DISABLE_JIT="1").stdout == "10.0\n"
    with pytest.raises(AssertionError, match=r"arpad: Tuning .* Unset NUMBA_DISABLE_JIT"):
        python("-m", "arpad", "tune", arpad.SAMPLE, NUMBA_DISABLE_JIT="1")


def test_it_works_where_nothing_can_be_written(installed):
    # A file in the place of a folder stops even an administrator from writing there.
    blocked = installed / "arpad/engine/__pycache__"
    blocked.touch()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert python("-c", RECORD, cwd=installed, **homes).stdout == "10.0\n"


def test_a_closed_pipe_gives_no_traceback():
    command = [sys.executable, "-m", "arpad", "history", str(arpad.SAMPLE), "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline().startswith("date,home,away,result")
        process.stdout.close()
        assert "Error" not in process.stderr.read()


WRITES = [
    ["history", "--output", "out.csv"],
    ["history", "--output", "out.parquet"],
    ["tune", "--grid", "k=10,20", "--save", "out.toml"],
    ["report", "--model", "classic", "--output", "out.html"],
]


def limited_to_100_bytes(command, folder, fatally):
    """The system refuses the rest of a file, as on a full disk, or kills the process in the middle of writing it."""
    program = f"""
import resource, signal
from arpad.cli import main
signal.signal(signal.SIGXFSZ, signal.SIG_DFL if {fatally} else signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
import arpad.disk
writing = arpad.disk.writing
def limited(path):  # Only now, since the engine's cache is written earlier.
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    return writing(path)
arpad.disk.writing = limited
main()
"""
    arguments = [sys.executable, "-c", program, command[0], str(arpad.SAMPLE), *command[1:]]
    return subprocess.run(arguments, capture_output=True, text=True, cwd=folder)


@pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
@pytest.mark.parametrize("command", WRITES, ids=lambda command: command[-1])
def test_a_full_disk_or_a_kill_in_a_write_leaves_the_old_file(command, write, tmp_path):
    old = write("old", command[-1])
    full = limited_to_100_bytes(command, tmp_path, fatally=False)
    assert (full.returncode, full.stderr.splitlines()[-1]) == (2, f"arpad: {old.name}: File too large.")
    assert list(tmp_path.iterdir()) == [old]
    assert limited_to_100_bytes(command, tmp_path, fatally=True).returncode == -signal.SIGXFSZ
    assert old.read_text() == "old"
    assert list(tmp_path.iterdir()) == [old] or not hasattr(os, "O_TMPFILE")


def test_where_a_draft_needs_a_name_the_next_write_clears_away_a_killed_one(run, write, tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    killed, live, other = (
        write("", name) for name in (".out.csv.0123abcd.tmp", ".out.csv.4567abcd.tmp", ".out.csv.tmp")
    )
    for old in (killed, other):
        os.utime(old, (0, 0))
    assert run("rate", arpad.SAMPLE, "--output", "out.csv").status == 0
    assert set(tmp_path.iterdir()) == {live, other, tmp_path / "out.csv"}


@pytest.mark.parametrize("command", WRITES, ids=lambda command: command[-1])
def test_a_write_protected_file_is_kept(run, write, command):
    (old := write("old", command[-1])).chmod(0o444)
    done = run(command[0], arpad.SAMPLE, *command[1:])
    assert (done.status, "write-protected" in done.err, "Read" in done.err, old.read_text()) == (2, True, False, "old")
    with pytest.raises(PermissionError):
        arpad.save_model(arpad.Elo(), old)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--save", "out.csv", "--output", "./out.csv"], "the same file"),
        (["--save", "games.csv"], "one of the inputs"),
        (["--save", "missing/out.toml"], "No such file"),
    ],
)
def test_an_output_that_cannot_be_written_stops_the_work_before_it_starts(run, write, options, message):
    done = run("tune", write(arpad.SAMPLE.read_bytes()), *options)
    assert (done.status, message in done.err, done.out, "Read" in done.err) == (2, True, "", False)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    "command", [["rate", arpad.SAMPLE], ["rate", arpad.SAMPLE, "-f", "csv"], ["sample"], ["--help"]]
)
def test_full_standard_output_gives_one_message(command):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "arpad", *map(str, command)], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, done.stderr.splitlines()[-1]) == (2, "arpad: standard output: No space left on device.")


def test_the_state_and_the_output_are_not_one_file(run, tmp_path):
    done = run("rate", arpad.SAMPLE, "--state", "both.json", "--output", "both.json")
    assert (done.status, "the same file" in done.err, list(tmp_path.iterdir())) == (2, True, [])
