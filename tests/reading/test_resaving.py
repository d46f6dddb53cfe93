"""However a file is saved again, no rating changes."""

import csv
import datetime as dt
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arpad

NAMES = ["Émile", "Zoë Ash", "Hale, Tim", "O'Neil", "NA", "007", "Søren; Jr", "Œuvre"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y%m%d", "%d %B %Y", "%a, %b %d, %Y", "%Y-%m-%dT12:00:00Z"]
HEADERS = ["Date", "Home Team", "Away Team", "Home Score", "Away Score"]

scores = st.integers(0, 9).map(lambda halves: halves / 2)
matches = st.lists(st.tuples(st.integers(0, 40), st.permutations(NAMES), scores, scores), min_size=1, max_size=12)


def by_hand(games):
    ratings = {}
    for _, home, away, scored, conceded in games:
        first, second = ratings.get(home.casefold(), 1500), ratings.get(away.casefold(), 1500)
        result = (scored > conceded) + (scored == conceded) / 2
        change = 20 * (result - 1 / (1 + 10 ** ((second - first - 50) / 400)))
        ratings |= {home.casefold(): first + change, away.casefold(): second - change}
    return ratings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@given(
    drawn=matches,
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    case=st.sampled_from([str, str.upper, str.lower]),
    spelling=st.sampled_from(DATES),
    point=st.sampled_from(".,"),
)
def test_resaving(tmp_path_factory, encoding, drawn, separator, ending, quoting, case, spelling, point):
    day = dt.date(2019, 12, 25)  # A day above 12 settles day against month.
    games = [(day, "Émile", "NA", 1, 0)]
    for gap, (home, away, *_), *score in drawn:
        games.append((day := day + dt.timedelta(gap), home, away, *score))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerow(HEADERS)
    for day, home, away, *score in games:
        writer.writerow([day.strftime(spelling), home, away, *(f"{each:g}".replace(".", point) for each in score)])
    path = tmp_path_factory.getbasetemp() / "resaved.csv"
    path.write_bytes(case(text.getvalue()).encode(encoding))
    ratings = arpad.rate(path, arpad.Elo(k=20, home_advantage=50))
    found = {name.casefold(): rating for name, rating in ratings.table().select("name", "rating").rows()}
    assert found == pytest.approx(by_hand(games), abs=1e-9)
    assert ratings.matches.played["date"].to_list() == [game[0] for game in games]
