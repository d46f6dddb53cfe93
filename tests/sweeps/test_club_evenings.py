"""A club's evening, as a stateful property.

Results are entered, corrected, deleted and undone, players are renamed, and the server restarts. Meanwhile somebody has
the sheet open in a spreadsheet: they mend rows, insert some, sort, and save over all that was done since. The evening
keeps its own list of the true results, and after each recovery the sheet must hold each of them exactly once.
"""

import csv
import datetime as dt
import html
import io
import json
import os
import random
import re
import shutil
import subprocess
from collections import Counter
from contextlib import ExitStack
from itertools import count
from typing import NamedTuple

import pytest

import arpad

pytestmark = pytest.mark.sweep

PLAYERS = ["Ann", "Bo", "Cy", "Di", "Zoë", "O'Neil"]
DAYS = [dt.date(2024, 4, day) for day in (6, 7, 8)]  # Each could be read with the month first, too.
LOCALES = {"%Y-%m-%d": 1033, "%m/%d/%y": 1033, "%d/%m/%y": 2057, "%d.%m.%y": 1031}
"""Spellings of a date, each with a locale in which LibreOffice reads it."""


class Match(NamedTuple):
    """The first score is a serial number, which only a rematch with just the same result shares."""

    date: dt.date
    home: str
    away: str
    number: int
    score: int

    def __str__(self):
        return f"{self.home} {self.number}-{self.score} {self.away}, {self.date}"

    def renamed(self, old, new):
        return self._replace(home=new if self.home == old else self.home, away=new if self.away == old else self.away)

    def body(self):
        sides, score = [[self.home], [self.away]], f"{self.number}-{self.score}"
        return {"sides": sides, "score": score, "date": str(self.date), "sure": True}


class Evening:
    def __init__(self, editing, folder, has_ids, save, seed):
        self.random, self.save, self.has_ids = random.Random(seed), save, has_ids
        self.project, self.sheet = arpad.init(folder), folder / "results.csv"
        if not has_ids:
            self.sheet.write_text("date,player 1,player 2,score 1,score 2\n")
        self.editing, self.server, self.serial = editing, ExitStack(), count(10)
        self.players, self.truth, self.story, self.counts = list(PLAYERS), [], [f"seed {seed}"], Counter()
        self.spelling, self.copy, self.renamings = "%Y-%m-%d", None, []
        self.touched, self.corrected = set(), set()

    def play(self, steps):
        with self.server:
            self.restart()
            for _ in range(3):
                self.enter()
            moves = [self.enter] * 5 + [self.rematch, self.correct, self.correct, self.delete, self.rename, self.merge]
            moves += [self.change_of_mind, self.restart] + [self.spreadsheet] * 4
            for _ in range(steps):
                self.random.choice(moves)()
            if self.copy:
                self.spreadsheet()
        return self.counts

    def post(self, path, **body):
        self.story.append(f"{path} {body}")
        reply = self.client.post(f"/api/{path}", json=body)
        assert reply.status_code == 200, "\n".join([*self.story, reply.text, self.sheet.read_text()])
        return reply.json()

    def restart(self):
        self.server.close()
        self.client = self.server.enter_context(self.editing(self.project))

    def new_match(self, players, days):
        home, away = self.random.sample(players, 2)
        return Match(self.random.choice(days), home, away, next(self.serial), self.random.randrange(20, 40))

    def enter(self, match=None):
        self.truth.append(match := match or self.new_match(self.players, DAYS))
        return self.post("add", **match.body())

    def rematch(self):
        self.touched.add((match := self.random.choice(self.truth)).number)
        self.enter(match)

    def listed(self):
        """One of the latest results, and what names it in a request."""
        listing = self.client.get("/api/results").json()
        row = self.random.choice(listing["rows"])
        (home,), (away,) = row["sides"]
        match = Match(dt.date.fromisoformat(row["date"]), home, away, *map(int, row["score"].split("-")))
        self.touched.add(match.number)
        self.corrected.add(match.number)
        return match, {"file": row["file"], "line": row["line"], "version": listing["version"]}

    def mended(self, match, players):
        others = [name for name in players if name not in (match.home, match.away)] or [match.away]
        score, day = 20 + (match.score + self.random.randrange(1, 9)) % 20, self.random.choice(self.truth).date
        changes = [{"score": score}, {"date": day}, {"away": self.random.choice(others)}, {"score": score, "date": day}]
        return match._replace(**self.random.choice(changes))

    def correct(self):
        match, place = self.listed()
        if self.random.random() < 0.5:  # Somebody else is quicker.
            self.enter()
        self.truth[self.truth.index(match)] = mended = self.mended(match, self.players)
        return self.post("correct", **place, **mended.body())

    def delete(self):
        if len(self.truth) > 2:
            match, place = self.listed()
            self.truth.remove(match)
            return self.post("delete", **place)
        return None

    def rename(self, old=None, new=None):
        old = old or self.random.choice(self.truth).home
        new = new or f"{old.split()[0]} {self.random.choice('KLMN')}{next(self.serial)}"
        self.truth = [match.renamed(old, new) for match in self.truth]
        self.players = list(dict.fromkeys(new if name == old else name for name in self.players))
        self.renamings.append((old, new))
        return self.post("rename", name=old, to=new, sure=True)

    def merge(self):
        met, names = {frozenset(match[1:3]) for match in self.truth}, sorted({match.home for match in self.truth})
        pairs = [(old, new) for old in names for new in names if old != new and frozenset((old, new)) not in met]
        if pairs and len(self.players) > 4:
            self.rename(*self.random.choice(pairs))

    def change_of_mind(self):
        before = list(self.truth), list(self.players), list(self.renamings)
        move = self.random.choice([self.enter, self.delete, self.rename])
        if done := move():
            self.post("undo", edit=done["edit"])
            self.truth, self.players, self.renamings = before

    def spreadsheet(self):
        """Opens the sheet or, if it is open, saves it."""
        if self.copy is None:
            header, *rows = csv.reader(io.StringIO(self.sheet.read_text()))
            self.copy = header, [(self.read_row(row), row[5:]) for row in rows]
            self.touched, self.renamings = set(), []
            return
        (header, rows), self.copy = self.copy, None
        rows = self.edited_by_hand(rows)
        spelling = self.random.choice(list(LOCALES))
        cells = [header, *([match.date.strftime(spelling), *match[1:], *rest] for match, rest in rows)]
        self.spelling = self.save(cells, self.sheet, spelling)
        self.story.append(f"saved\n{self.sheet.read_text()}")
        for _ in range(self.random.randrange(3)):  # Nobody notices at once.
            self.random.choice([self.enter, self.restart])()
        self.recover()

    def read_row(self, row):
        spelling = "%Y-%m-%d" if "-" in row[0] else self.spelling
        return Match(dt.datetime.strptime(row[0], spelling).date(), *row[1:3], *map(int, row[3:5]))

    def as_now_named(self, match):
        for old, new in self.renamings:
            match = match.renamed(old, new)
        return match

    def edited_by_hand(self, rows):
        names = sorted({name for match, _ in rows for name in match[1:3]})
        numbers, self.typed = Counter(match.number for match, _ in rows), 0
        # Where both the spreadsheet and arpad have changed one result, no answer is the right one.
        free = [at for at, (match, _) in enumerate(rows) if match.number not in self.touched]
        free = [at for at in free if self.has_ids or numbers[rows[at][0].number] == 1]
        for at in self.random.sample(free, min(len(free), self.random.randrange(3))):
            was, rest = rows[at]
            # A row that is mended back to what arpad corrected looks just like that of an older copy.
            now = (
                was._replace(score=40 + self.counts["recoveries"])
                if was.number in self.corrected
                else self.mended(was, names)
            )
            if len(set(self.as_now_named(now)[1:3])) == 2:
                self.truth[self.truth.index(self.as_now_named(was))] = self.as_now_named(now)
                rows[at], self.typed = (now, rest), self.typed + (not any(rest) or was.number in self.corrected)
        for _ in range(self.random.randrange(3)):
            match = self.new_match(names, [match.date for match in self.truth])
            if len(set(self.as_now_named(match)[1:3])) == 2:
                rows.insert(self.random.randrange(len(rows) + 1), (match, [""] * self.has_ids))
                self.truth.append(self.as_now_named(match))
                self.typed += 1
        order = self.random.choice([None, lambda row: row[0].home, lambda row: -row[0].date.toordinal()])
        return sorted(rows, key=order) if order else rows

    def in_sheet(self):
        rows = arpad.read(self.project).table()["date", "home", "away", "home_score", "away_score"].rows()
        return Counter(Match(*row[:3], *map(int, row[3:])) for row in rows)

    def questions(self):
        """What the entry page asks about: each lost edit, any doubt about it, and what its buttons send."""
        page = self.client.get("/enter").text.partition('class="narrow alarm"')[2].partition("</section>")[0]
        items = re.findall(r'(?s)<li><span>(.*?)\n(.*?)</span>.*?data-body="(.*?)"', page)
        return [
            (html.unescape(what), html.unescape(doubt), json.loads(html.unescape(body))) for what, doubt, body in items
        ]

    def is_wanted(self, what, doubt):
        """The organiser's answer, from the true results."""
        held, truth = Counter(map(self.as_now_named, self.in_sheet().elements())), Counter(self.truth)
        if what.lower().startswith("the deletion"):
            surplus = [match for match in self.in_sheet() if (held - truth)[self.as_now_named(match)]]
            return any(str(match) in doubt for match in surplus) or "now has" not in doubt
        if what.lower().startswith(("the renaming", "the merging")):
            return True
        return what.rpartition(" to ")[2] in map(str, truth - held)

    def recover(self):
        def numbers(matches):
            return Counter(match.number for match in matches)

        self.counts["lost"] += len(self.questions())
        allowed = numbers(self.truth) | numbers(self.in_sheet().elements())
        self.post("recover", put_back=True)
        assert not numbers(self.in_sheet().elements()) - allowed, "\n".join(self.story)
        while asked := self.questions():
            what, doubt, body = asked[0]
            self.story.append(f"asked about {what}: {doubt}")
            assert self.typed or not self.has_ids or "somebody else" in doubt, "\n".join(self.story)
            self.post("recover", **body | {"put_back": self.is_wanted(what, doubt)})
            self.post("recover", put_back=True)
            self.counts["asked"] += 1
        assert self.in_sheet() == Counter(self.truth), "\n".join(self.story)
        self.counts["recoveries"] += 1


def saved_plainly(cells, path, spelling):
    """Gives the spelling of the dates in the saved file."""
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(cells)
    return spelling


@pytest.fixture(scope="module")
def saved_by_libreoffice(tmp_path_factory):
    """It reads each cell as if it were typed in the locale of a spelling, and writes it as it is shown in the US."""
    if not (office := shutil.which("soffice")):
        pytest.skip("LibreOffice is not installed")
    folder = tmp_path_factory.mktemp("office")

    def save(cells, path, spelling):
        saved_plainly(cells, typed := folder / path.name, spelling)
        command = [office, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
        command += [f"--infilter=CSV:44,34,76,1,,{LOCALES[spelling]},false,true", "--convert-to"]
        command += ["csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true,true,true", "--outdir", path.parent, typed]
        subprocess.run(command, check=True, capture_output=True, timeout=120, env=os.environ | {"LC_ALL": "C.UTF-8"})
        assert path.read_text().startswith('"date"')  # It quotes text, so this is its own work.
        return "%m/%d/%y"

    return save


def played(editing, folder, has_ids, save, seeds):
    return sum((Evening(editing, folder / str(each), has_ids, save, each).play(30) for each in seeds), Counter())


@pytest.mark.parametrize("has_ids", [True, False], ids=["a new club", "a sheet without ids"])
def test_evenings_with_libreoffice(has_ids, editing, saved_by_libreoffice, tmp_path, effort, seed):
    counts = played(editing, tmp_path, has_ids, saved_by_libreoffice, range(seed, seed + 2 * effort))
    assert counts["lost"] > 0


@pytest.mark.parametrize("has_ids", [True, False], ids=["a new club", "a sheet without ids"])
def test_more_evenings_with_a_quicker_program(has_ids, editing, tmp_path, effort, seed):
    counts = played(editing, tmp_path, has_ids, saved_plainly, range(seed + 1000, seed + 1000 + 4 * effort))
    assert counts["lost"] > counts["asked"]
