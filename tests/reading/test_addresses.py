"""Results by URL, from a server on this machine."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import arpad

RESULTS = """date,home_team,away_team,home_score,away_score,tournament,city,country,neutral
2022-12-06,Northland,Southland,0,0,FIFA World Cup,Port,Isle,TRUE
"""
SHOOTOUTS = "date,home_team,away_team,winner,first_shooter\n2022-12-06,Northland,Southland,Southland,\n"
SECRET = "s3cretT0ken0123456789abcdef"


@contextmanager
def serving(files):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = files.get((self.path, self.headers["Authorization"])) or files.get(self.path)
            self.send_response(200 if body else 404, None if body else f"No {self.path}")
            self.end_headers()
            self.wfile.write((body or "").encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_spaces_accents_and_a_login_are_sent_properly():
    files = {("/club%20%C3%A9t%C3%A9.csv?tab=a%20b%2Fc", "Basic YW5uOnBAc3M="): "winner,loser\nA,B\n"}
    with serving(files) as host:
        assert len(arpad.read(f"http://ann:p%40ss@{host}/club \u00e9t\u00e9.csv?tab=a b%2Fc")) == 1


@pytest.mark.parametrize(
    "address",
    [
        "http://{}/a b.csv?key={}",
        "http://ann:{1}@{0}/a.csv",
        "http://{}/{}/a.csv",
        "http://{}x/a.csv?key={}",
        "htp://{}/a.csv?key={}",
        "http://{}/a.csv#{}",
    ],
)
def test_a_failing_address_is_named_without_its_secret(run, address):
    with serving({}) as host:
        for arguments in (["rate"], ["rate", arpad.SAMPLE, "--initial"], ["rate", arpad.SAMPLE, "--model"]):
            done = run(*arguments, address.format(host, SECRET))
            assert (done.status, "127.0.0.1" in done.err, SECRET in done.err) == (2, True, False)


def test_shoot_outs_are_fetched_from_beside_the_results():
    with serving({"/data/results.csv": RESULTS, "/data/shootouts.csv": SHOOTOUTS}) as host:
        ratings = arpad.rate(f"http://{host}/data/results.csv", "fifa-men")
    assert (ratings["Southland"], ratings["Northland"]) == (1500 + 50 * (0.75 - 0.5), 1500)


def test_a_rulebook_that_counts_shoot_outs_will_not_do_without_them(write):
    with pytest.raises(arpad.DataError, match=r"fifa-men needs shootouts\.csv"):
        arpad.rate(write(RESULTS), "fifa-men")
    assert arpad.rate(write(RESULTS), "world-football")["Southland"] == 1500


def test_a_shoot_out_with_no_match_is_named(write):
    write(SHOOTOUTS + "2022-12-06,Eastland,Westland,Westland,\n", "shootouts.csv")
    assert "no match was found for 2022-12-06 Eastland Westland" in arpad.read(write(RESULTS)).account.notes[0]
