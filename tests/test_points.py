import pytest

import arpad

# The rest of each player's year is lumped into one result.
BEIJING = """date,name,event,points
2012-10-07,Djokovic,Beijing,500
2013-09-08,Djokovic,The rest,10620
2013-09-08,Nadal,The rest,10860
2013-10-06,Djokovic,Beijing,500
2013-10-06,Nadal,Beijing,300
"""


def totals(ranking):
    return ranking.table().select("name", "points").rows()


def test_beijing_2013(write):
    before = arpad.points(write(BEIJING), "2013-10-06")
    assert totals(before) == [("Djokovic", 11_120), ("Nadal", 10_860)]
    assert before.table().select("dropping_event", "dropping", "points_after").row(0) == ("Beijing", 500, 10_620)
    assert totals(arpad.points(write(BEIJING), "2013-10-07")) == [("Nadal", 11_160), ("Djokovic", 11_120)]
    other_way = BEIJING.replace("06,Djokovic", "06,X").replace("06,Nadal", "06,Djokovic").replace("06,X", "06,Nadal")
    assert totals(arpad.points(write(other_way)))[0][0] == "Nadal"


@pytest.mark.parametrize(("year", "others"), [(2023, 17), (2024, 18), (2026, 17)])
def test_mandatory_events_count_good_or_bad_and_the_finals_are_extra(year, others):
    rows = [("Wimbledon", 10), ("ATP Finals", 1000), *((f"Cup {number}", 100 + number) for number in range(25))]
    awards = [{"date": f"{year}-03-05", "name": "A", "event": event, "points": points} for event, points in rows]
    assert totals(arpad.points(awards)) == [("A", 1010 + sum(range(125 - others, 125)))]


def test_a_spare_result_steps_in_for_one_that_drops(run, write):
    file = write("date,name,event,points,mandatory\n2020-01-05,A,X,90,\n2020-02-02,a,Y,50,\n2020-03-01,A,Z,5,yes\n")
    (row,) = run("points", file, "--best", 2, "--format", "csv").rows
    assert [row[name] for name in ("points", "next_drop", "dropping", "points_after")] == [
        "95.0",
        "2021-01-04",
        "90.0",
        "55.0",
    ]
    assert [row["counted"] for row in run("points", file, "--best", 2, "--name", "A", "-f", "csv").rows] == [
        "true",
        "false",
        "true",
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2013-10-06,Nadal,Beijing,1", "line 7, column name"),
        ("soon,A,B,1", "is not a date"),
        ("2013-10-06,A,B,x", "not a number"),
    ],
)
def test_a_bad_row_is_named(run, write, row, message):
    done = run("points", write(BEIJING + row))
    assert (done.status, message in done.err) == (2, True)


KINDS = {
    "finals": ["Nitto ATP Finals", "Barclays ATP World Tour Finals", "Tour Finals"],
    "mandatory": [
        "Rolex Paris Masters", "BNP Paribas Open", "Miami Open presented by Ita\u00fa", "Mutua Madrid Open",
        "Internazionali BNL d'Italia", "National Bank Open", "Western & Southern Open", "Rolex Shanghai Masters",
        "Roland-Garros", "U.S. Open", "Wimbledon 2024",
    ],
    "other": [
        "Rolex Monte-Carlo Masters", "Next Gen ATP Finals", "Davis Cup Finals", "Paris Olympics", "Madrid Challenger",
        "BNP Paribas Nordic Open", "Plus Open",
    ],
}  # fmt: skip


def test_events_are_known_under_their_sponsors_names():
    awards = [
        {"date": "2024-03-03", "name": "A", "event": event, "points": 1} for each in KINDS.values() for event in each
    ]
    found = dict(arpad.points(awards).results()["event", "kind"].rows())
    assert found == {event: kind for kind, events in KINDS.items() for event in events}


@pytest.mark.parametrize(
    ("ended", "event", "first", "gone"),
    [
        ("2023-11-19", "Nitto ATP Finals", "2023-11-20", "2024-11-11"),
        ("2012-09-10", "US Open", "2012-09-10", "2013-09-09"),
        ("2012-11-12", "Tour Finals", "2012-11-12", "2013-11-04"),
    ],
)
def test_the_finals_drop_before_the_next_and_a_monday_final_counts_that_day(ended, event, first, gone):
    ranking = arpad.points([{"date": ended, "name": "A", "event": event, "points": 1}])
    assert (str(ranking.date), str(ranking.results()["drops"].item())) == (first, gone)


def test_two_finals_never_count_together_and_the_first_lasts_until_the_second():
    awards = [{"date": day, "name": "A", "event": "ATP Finals", "points": 9} for day in ("2014-11-16", "2015-11-22")]
    days = ("2015-11-09", "2015-11-16", "2015-11-23")
    assert [totals(arpad.points(awards, day)) for day in days] == [[("A", 9)], [], [("A", 9)]]
